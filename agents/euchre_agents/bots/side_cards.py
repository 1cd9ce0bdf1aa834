"""Choosing among side cards, which are the cards that are not trumps.

A linear evaluation function scores each card. Leading, throwing a card to a trick and the dealer's
discard each have their own weights.
"""

from euchre_agents.bots.parameters import SideCardWeights
from euchre_env._support.bits import bit, lowest, size, without_lowest
from euchre_env._support.jit import inlined
from euchre_env.core.card_queries import (
    cards_of_same_suit,
    higher_in_suit,
    may_hold,
    strongest,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.core.cards import POWER, SUIT_OF, same_colour_suit
from euchre_env.core.engine import left_of, partner_of
from euchre_env.core.state import NONE, ViewRecord


@inlined
def least_useful(
    view: ViewRecord, hand: int, cards: int, trump: int, weights: SideCardWeights
) -> int:
    """The one of `cards` that `hand` can best spare.

    That is the lowest card of some side suit, or the weakest trump if all of `cards` are trumps.
    """
    side_cards = cards & ~trumps_of(trump)
    worst_card = NONE
    worst_score = 0
    while side_cards:
        card = lowest(side_cards)  # Within a side suit, ids rise with rank.
        score = _card_score(view, hand, card, trump, weights)
        if worst_card == NONE or score < worst_score:
            worst_card = card
            worst_score = score
        side_cards &= ~cards_of_same_suit(trump, card)
    return weakest(trump, cards) if worst_card == NONE else worst_card


@inlined
def best_lead(view: ViewRecord, side_cards: int, weights: SideCardWeights) -> int:
    """The one of `side_cards` with the highest score, or NONE if the set is empty."""
    best_card = NONE
    best_score = 0
    while side_cards:
        card = lowest(side_cards)
        score = _card_score(view, view.hand, card, view.trump, weights)
        if best_card == NONE or score >= best_score:
            best_card = card
            best_score = score
        side_cards = without_lowest(side_cards)
    return best_card


@inlined
def _card_score(
    view: ViewRecord, hand: int, card: int, trump: int, weights: SideCardWeights
) -> int:
    """The weighted sum of a side card's features, which `SideCardWeights` describes."""
    suit_cards = cards_of_same_suit(trump, card)
    unseen = unseen_cards(view)
    unseen_above_card = size(higher_in_suit(trump, card, unseen))
    is_next_suit = SUIT_OF[trump, card] == same_colour_suit(trump)

    total = weights.rank * POWER[trump, card]
    total += weights.cards_out * size(unseen & suit_cards)
    total += weights.boss * (unseen_above_card == 0)
    total += weights.second_best * (unseen_above_card == 1)
    total += weights.next_suit * is_next_suit

    held_in_suit = hand & suit_cards
    top_card = strongest(trump, held_in_suit)
    if held_in_suit == bit(card):
        total += weights.singleton_with_trumps if hand & trumps_of(trump) else weights.singleton
    elif card != top_card:
        unseen_above_top = size(higher_in_suit(trump, top_card, unseen))
        total += weights.under_boss * (unseen_above_top == 0)
        total += weights.guard * (unseen_above_top == 1)

    if view.played:
        partner = partner_of(view.seat)
        left_can_ruff = _can_ruff(view, left_of(view.seat), suit_cards)
        right_can_ruff = _can_ruff(view, left_of(partner), suit_cards)
        total += weights.partner_can_trump * _can_ruff(view, partner, suit_cards)
        total += weights.opponent_can_trump * (left_can_ruff | right_can_ruff)
    return total  # type: ignore[no-any-return]


@inlined
def _can_ruff(view: ViewRecord, seat: int, suit_cards: int) -> bool:
    """Whether a seat is known to hold none of `suit_cards`, and may still hold a trump."""
    cards = may_hold(view, seat)
    return cards & suit_cards == 0 and cards & trumps_of(view.trump) != 0
