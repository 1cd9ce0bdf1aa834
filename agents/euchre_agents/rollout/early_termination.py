"""Early termination: scoring a hand as soon as no play could change what it pays.

A hand's points depend only on whether the makers take under three tricks, three or four, or all
five. The tricks already won and the sure trump tricks often settle that well before the last card.
"""

from euchre_agents.rollout.sure_tricks import sure_trump_tricks
from euchre_env._support.bits import bit, has, lowest, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import trumps_of
from euchre_env.core.cards import POWER
from euchre_env.core.engine import left_of, partner_of, team_of
from euchre_env.core.state import State


@jitable
def score_if_decided(state: State) -> bool:
    """Score a hand in its card play if its result is decided, and return whether it was.

    Each team is then credited with its sure tricks, so `tricks_won` may add up to less than five.
    """
    view = state.current
    defender = left_of(view.maker)
    makers_trumps = _trumps_by_power(state, view.maker)
    makers_partners_trumps = _trumps_by_power(state, partner_of(view.maker))
    defenders_trumps = _trumps_by_power(state, defender)
    defenders_partners_trumps = _trumps_by_power(state, partner_of(defender))

    makers_tricks = view.tricks_won[team_of(view.maker)] + sure_trump_tricks(
        makers_trumps, makers_partners_trumps, defenders_trumps | defenders_partners_trumps
    )
    defenders_tricks = view.tricks_won[team_of(defender)] + sure_trump_tricks(
        defenders_trumps, defenders_partners_trumps, makers_trumps | makers_partners_trumps
    )
    if not engine.tricks_decide_result(makers_tricks, defenders_tricks):
        return False
    view.tricks_won[team_of(view.maker)] = makers_tricks
    view.tricks_won[team_of(defender)] = defenders_tricks
    engine.score_hand(view)
    return True


@jitable
def _trumps_by_power(state: State, seat: int) -> int:
    """The trumps with which a seat can still win a trick, as a bit set of their powers.

    They include its card in the open trick, if that card is winning so far.
    """
    view = state.current
    if has(view.sitting_out, seat):
        return 0
    cards = int(state.hands[seat])
    if view.trick_size and view.winning_seat == seat:
        cards |= bit(view.winning_card)
    trumps = cards & trumps_of(view.trump)
    powers = 0
    while trumps:
        powers |= bit(POWER[view.trump, lowest(trumps)])
        trumps = without_lowest(trumps)
    return powers
