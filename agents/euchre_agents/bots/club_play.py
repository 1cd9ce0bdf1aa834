"""How the heuristic plays its cards: named habits, tried in order. NONE means "not here"."""

from euchre_agents.bots.card_sense import (
    bosses,
    may_hold,
    outranked_by,
    strongest,
    suit_mates,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.bits import bit, lowest, size, without_lowest
from euchre_env.cards import BEATERS, POWER
from euchre_env.engine import is_alone, left_of, partner_of, team_of
from euchre_env.jit import jitable
from euchre_env.state import NONE, SEATS, ViewRecord


@jitable
def play(view: ViewRecord) -> int:
    if view.trick_size:
        return _follow(view)
    card = _draw_trumps(view)
    if card == NONE:
        card = _cash_winner(view)
    return _least_useful(view, view.hand) if card == NONE else card


@jitable
def _opponents_may_hold(view: ViewRecord) -> int:
    return may_hold(view, left_of(view.seat)) | may_hold(view, left_of(partner_of(view.seat)))


@jitable
def _draw_trumps(view: ViewRecord) -> int:
    trump = view.trump
    held, out = view.hand & trumps_of(trump), _opponents_may_hold(view) & trumps_of(trump)
    if not held or team_of(view.maker) != team_of(view.seat):
        return NONE
    if not out:
        return NONE
    if bosses(trump, held, out):
        return strongest(trump, held)
    first_round = not view.played & trumps_of(trump)
    if view.maker != view.seat and first_round:
        return strongest(trump, held)
    if size(held) >= 3 or (is_alone(view, view.seat) and size(held) >= 2):
        return weakest(trump, held)
    return NONE


@jitable
def _cash_winner(view: ViewRecord) -> int:
    trump, unseen = view.trump, unseen_cards(view)
    winners = bosses(trump, view.hand & ~trumps_of(trump), unseen)
    best, most_out = NONE, -1
    while winners:
        card = lowest(winners)
        out = size(unseen & suit_mates(trump, card))
        if out >= most_out:
            best, most_out = card, out
        winners = without_lowest(winners)
    return best


@jitable
def _follow(view: ViewRecord) -> int:
    trump = view.trump
    winners = view.legal & BEATERS[trump, view.winning_card]
    last = view.trick_size == SEATS - 1 - size(view.sitting_out)
    behind = 0 if last else may_hold(view, left_of(view.seat))
    if not winners:
        return _least_useful(view, view.legal)
    if view.winning_seat == partner_of(view.seat):
        if not outranked_by(trump, view.winning_card, behind):
            return _least_useful(view, view.legal)
    if winners & suit_mates(trump, view.winning_card) and not last:
        sure = bosses(trump, winners, behind)
        if sure:
            return weakest(trump, sure)
    return weakest(trump, winners)


@jitable
def _least_useful(view: ViewRecord, cards: int) -> int:
    trump, unseen = view.trump, unseen_cards(view)
    side = cards & ~trumps_of(trump)
    best, least = weakest(trump, cards), 1 << 30
    while side:
        card = lowest(side)
        worth = POWER[trump, card] + 10 * (outranked_by(trump, card, unseen) == 0)
        if view.hand & trumps_of(trump) and view.hand & suit_mates(trump, card) == bit(card):
            worth -= 4
        if worth < least:
            best, least = card, worth
        side = without_lowest(side)
    return best
