"""How the heuristic plays its cards: a list of named habits, tried in order."""

from euchre_agents.bots.side_cards import best_lead, most_spare
from euchre_agents.bots.style import Style
from euchre_env._support.bits import bit, has, size
from euchre_env._support.jit import jitable
from euchre_env.core.card_queries import (
    bosses,
    may_hold,
    outranked_by,
    plays_last,
    strongest,
    suit_mates,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.core.cards import BEATERS
from euchre_env.core.engine import TRICKS_TO_MAKE, is_alone, left_of, partner_of, team_of
from euchre_env.core.state import ViewRecord

MANY_TRUMPS_OUT = 4


@jitable
def play(view: ViewRecord, style: Style, by_the_book: bool) -> int:
    """`by_the_book` keeps to the habits that the club table's description names."""
    if not view.trick_size:
        return _lead(view, style, by_the_book)
    return _follow_by_the_book(view, style) if by_the_book else _follow(view, style)


# Leading


@jitable
def _lead(view: ViewRecord, style: Style, by_the_book: bool) -> int:
    trump = view.trump
    trumps, side = view.hand & trumps_of(trump), view.hand & ~trumps_of(trump)
    aces = bosses(trump, side, unseen_cards(view))  # a king is one, once its ace is gone
    making = team_of(view.maker) == team_of(view.seat)
    if trumps and (not side or (not by_the_book and _runs_trumps(view, trumps))):
        return strongest(trump, trumps)
    if trumps and making and _draws_trumps(view, trumps, aces, side & ~aces):
        return strongest(trump, trumps)
    weights = style.makers_lead if making else style.defenders_lead
    return best_lead(view, aces if aces else side, weights)  # aces are cashed first


@jitable
def _runs_trumps(view: ViewRecord, trumps: int) -> bool:
    """Trumps go first when every trick is needed, or when a sure one can cost partner nothing."""
    on_the_march = view.tricks_won[team_of(view.seat)] >= TRICKS_TO_MAKE
    if on_the_march or _one_trick_from_losing(view):
        return True
    partner_has_none = not may_hold(view, partner_of(view.seat)) & trumps_of(view.trump)
    return partner_has_none and bosses(view.trump, trumps, _opponents_may_hold(view)) != 0


@jitable
def _draws_trumps(view: ViewRecord, trumps: int, aces: int, losers: int) -> bool:
    """The makers lead trumps while the defenders may have some, if they can afford to."""
    out = _opponents_may_hold(view) & trumps_of(view.trump)
    if not out:
        return False
    if view.maker != view.seat and (
        size(out) >= MANY_TRUMPS_OUT or not view.played & trumps_of(view.trump)
    ):
        return True  # to the partner who called
    if bosses(view.trump, trumps, out):
        return size(trumps) > 1 or aces != 0
    return size(trumps) > 2 or (size(trumps) == 2 and size(losers) <= 1)


# Following


@jitable
def _follow_by_the_book(view: ViewRecord, style: Style) -> int:
    winners = view.legal & BEATERS[view.trump, view.winning_card]
    if winners and view.winning_seat != partner_of(view.seat):
        return weakest(view.trump, winners)
    return most_spare(view, view.hand, view.legal, view.trump, style.throw)


@jitable
def _follow(view: ViewRecord, style: Style) -> int:
    trump = view.trump
    winners = view.legal & BEATERS[trump, view.winning_card]
    behind = 0 if plays_last(view) else may_hold(view, left_of(view.seat))
    if not winners or _partner_has_a_winner(view, behind):
        return most_spare(view, view.hand, view.legal, trump, style.throw)
    cheapest = weakest(trump, winners)
    if not has(trumps_of(trump), cheapest) or (view.led_suit == trump and view.trick_size > 1):
        holding_up = bosses(trump, winners, behind)  # the cheapest card that will stay on top
        return weakest(trump, holding_up) if holding_up else cheapest
    if view.led_suit != trump and view.trick_size == 1 and not is_alone(view, view.seat):
        spare = most_spare(view, view.hand, view.legal, trump, style.throw)
        if _leaves_it_to_partner(view, cheapest, spare):
            return spare
    return cheapest


@jitable
def _partner_has_a_winner(view: ViewRecord, behind: int) -> bool:
    """Partner's card leads the trick, and nobody yet to play can top it in its suit."""
    partner_leads = view.winning_seat == partner_of(view.seat)
    return partner_leads and not outranked_by(view.trump, view.winning_card, behind)


@jitable
def _leaves_it_to_partner(view: ViewRecord, trump_card: int, spare: int) -> bool:
    """Second hand does not spend a good trump on a card that partner may well beat."""
    trump, unseen = view.trump, unseen_cards(view)
    if not outranked_by(trump, view.winning_card, unseen):
        return False
    if not outranked_by(trump, trump_card, unseen):
        return True  # it will take a trick whenever it is played
    trumps = view.hand & trumps_of(trump)
    higher_out = size(outranked_by(trump, strongest(trump, trumps), unseen))
    guarded = higher_out == 1 and size(trumps) > 1 and not view.played & trumps_of(trump)
    sheds_a_suit = view.hand & suit_mates(trump, spare) == bit(spare)
    return sheds_a_suit and (higher_out == 0 or guarded) and not _one_trick_from_losing(view)


@jitable
def _opponents_may_hold(view: ViewRecord) -> int:
    return may_hold(view, left_of(view.seat)) | may_hold(view, left_of(partner_of(view.seat)))


@jitable
def _one_trick_from_losing(view: ViewRecord) -> bool:
    return bool(view.tricks_won[1 - team_of(view.seat)] == TRICKS_TO_MAKE - 1)
