"""Choosing among cards that are not trumps: which to lead, to throw, or to discard."""

from euchre_agents.bots.style import SideCardWeights
from euchre_env._support.bits import bit, lowest, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core.card_queries import (
    may_hold,
    outranked_by,
    strongest,
    suit_mates,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.core.cards import POWER, SUIT_OF, same_colour_suit
from euchre_env.core.engine import left_of, partner_of
from euchre_env.core.state import NONE, ViewRecord


@jitable
def most_spare(
    view: ViewRecord, hand: int, cards: int, trump: int, weights: SideCardWeights
) -> int:
    """The least useful of `cards`: the lowest of some side suit, and a trump only if it must be."""
    side = cards & ~trumps_of(trump)
    best, least = NONE, 0
    while side:
        suit = suit_mates(trump, lowest(side))
        card = lowest(side)  # ids rise with rank in a side suit
        appeal = _appeal(view, hand, card, trump, weights)
        if best == NONE or appeal < least:
            best, least = card, appeal
        side &= ~suit
    return weakest(trump, cards) if best == NONE else best


@jitable
def best_lead(view: ViewRecord, cards: int, weights: SideCardWeights) -> int:
    """The most appealing of some side cards, or NONE if there are none."""
    best, most = NONE, 0
    while cards:
        appeal = _appeal(view, view.hand, lowest(cards), view.trump, weights)
        if best == NONE or appeal >= most:
            best, most = lowest(cards), appeal
        cards = without_lowest(cards)
    return best


@jitable
def _appeal(view: ViewRecord, hand: int, card: int, trump: int, weights: SideCardWeights) -> int:
    suit, unseen = suit_mates(trump, card), unseen_cards(view)
    higher_out = size(outranked_by(trump, card, unseen))
    total = weights.rank * POWER[trump, card] + weights.cards_out * size(unseen & suit)
    total += weights.boss * (higher_out == 0) + weights.second_best * (higher_out == 1)
    total += weights.next_suit * (SUIT_OF[trump, card] == same_colour_suit(trump))
    top = strongest(trump, hand & suit)
    if hand & suit == bit(card):
        total += weights.singleton_with_trumps if hand & trumps_of(trump) else weights.singleton
    elif card != top:
        above_top = size(outranked_by(trump, top, unseen))
        total += weights.under_boss * (above_top == 0) + weights.guard * (above_top == 1)
    if view.played:
        partner = partner_of(view.seat)
        total += weights.partner_can_trump * _can_trump(view, partner, suit)
        opponents = _can_trump(view, left_of(view.seat), suit) | _can_trump(
            view, left_of(partner), suit
        )
        total += weights.opponent_can_trump * opponents
    return total  # type: ignore[no-any-return]


@jitable
def _can_trump(view: ViewRecord, seat: int, suit: int) -> bool:
    cards = may_hold(view, seat)
    return cards & suit == 0 and cards & trumps_of(view.trump) != 0
