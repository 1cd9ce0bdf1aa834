"""Scoring a hand before its last card, where no play could change what it pays."""

from euchre_env._support.bits import bit, has
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import outranked_by, strongest, trumps_of, weakest
from euchre_env.core.engine import left_of, partner_of, team_of
from euchre_env.core.state import SEATS, TEAMS, State


@jitable
def score_if_decided(state: State) -> bool:
    """During the play: credit each side its sure tricks, if those decide the hand."""
    view = state.current
    makers, defenders = team_of(view.maker), team_of(left_of(view.maker))
    made = view.tricks_won[makers] + _sure_tricks(state, view.maker)
    lost = view.tricks_won[defenders] + _sure_tricks(state, left_of(view.maker))
    if not engine.tricks_decide(made, lost):
        return False
    view.tricks_won[makers], view.tricks_won[defenders] = made, lost
    engine.score_hand(view)
    return True


@jitable
def _sure_tricks(state: State, seat: int) -> int:
    """What the team of `seat` takes however anyone plays: a trump loses only to a higher one."""
    trump, most = state.current.trump, 0
    for player in range(team_of(seat), SEATS, TEAMS):
        own, sure = _trumps_held(state, player), 0
        rivals = _trumps_held(state, left_of(seat)) | _trumps_held(state, left_of(partner_of(seat)))
        while own:
            card = strongest(trump, own)
            own &= ~bit(card)
            higher = outranked_by(trump, card, rivals)
            if higher:
                rivals &= ~bit(weakest(trump, higher))
            else:
                sure += 1
        most = max(most, sure)
    return most


@jitable
def _trumps_held(state: State, seat: int) -> int:
    """A card that is winning the open trick counts as held."""
    view, cards = state.current, int(state.hands[seat])
    if view.trick_size and view.winning_seat == seat:
        cards |= bit(view.winning_card)
    return 0 if has(view.sitting_out, seat) else cards & trumps_of(view.trump)
