"""A canonical order of suits and cards, under which equivalent positions get the same encoding.

This is suit isomorphism, as used in poker programs, with the relative ranks of bridge solvers.

The suits are ordered as follows. The anchor suit comes first: it is trump, or the upcard's suit
until trump is chosen. Then comes the other suit of its colour, and then the remaining two, sorted
by what the observer knows about them. The anchor suit gains the other jack of its colour, the left
bower, so the four suits have 7, 5, 6 and 6 cards.

A row of 24 cards lists the suits in that order, each from its highest card down. A card's index by
absolute rank counts all the higher cards of its suit. Its index by relative rank counts only those
that are still in play, so a king whose ace has been played gets the ace's index.
"""

from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit, lowest, size, without_lowest
from euchre_env._support.jit import inlined
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import higher_in_suit, unseen_cards
from euchre_env.core.cards import CARDS, NINE, POWER, RANKS, SUIT_OF, SUITS, card_of, printed_suit
from euchre_env.core.state import BID, SEATS, Array, ViewRecord
from euchre_env.observation import anchor_suit

OTHER_SEATS = SEATS - 1
TRUMP_CARDS = RANKS + 1

# XOR with 1 gives the other suit of the same colour. XOR with 2 and 3 gives the two suits of the
# other colour, which come in either order.
_SUIT_ORDERS = np.array([[0, 1, 2, 3], [0, 1, 3, 2]])


def _index_tables() -> tuple[Array, Array]:
    """The indices of suits, `[anchor, swapped, suit]`, and of cards, `[anchor, swapped, card]`."""
    suit_indices = np.zeros((SUITS, len(_SUIT_ORDERS), SUITS), np.int64)
    card_indices = np.zeros((SUITS, len(_SUIT_ORDERS), CARDS), np.int64)
    for anchor in range(SUITS):
        for swapped, suit_order in enumerate(_SUIT_ORDERS):
            suit_indices[anchor, swapped] = np.argsort(suit_order ^ anchor)
            suit_index_of_card = suit_indices[anchor, swapped][SUIT_OF[anchor]]
            cards_in_order = np.lexsort((-POWER[anchor], suit_index_of_card))
            card_indices[anchor, swapped] = np.argsort(cards_in_order)
    return suit_indices, card_indices


_SUIT_INDICES, _CARD_INDICES = _index_tables()
_SUIT_STARTS = np.cumsum([0, TRUMP_CARDS, RANKS - 1, RANKS])  # These index a row of 24 cards.


class CanonicalOrder(NamedTuple):
    """All that decides the indices of suits and cards in one view."""

    anchor: int  # The suit that comes first.
    swapped: int  # It is 1 if the two suits of the other colour change places, and otherwise 0.
    in_play: int  # The set of cards that count towards relative ranks.


@inlined
def canonical_order(view: ViewRecord) -> CanonicalOrder:
    """The order for one view. The cards of the current trick still count as in play."""
    anchor = anchor_suit(view, True)
    swapped = int(_suit_sort_key(view, anchor ^ 3) > _suit_sort_key(view, anchor ^ 2))
    in_play = view.hand | unseen_cards(view)
    for move in range(view.moves - view.trick_size, view.moves):
        in_play |= bit(view.move_action[move])
    if view.phase == BID:
        # Until trump is chosen, every card keeps its absolute rank.
        in_play |= bit(view.upcard)
    return CanonicalOrder(anchor, swapped, in_play)


@inlined
def suit_index(order: CanonicalOrder, suit: int) -> int:
    """A suit's index in a row of four suits."""
    return _SUIT_INDICES[order.anchor, order.swapped, suit]  # type: ignore[no-any-return]


@inlined
def absolute_index(order: CanonicalOrder, card: int) -> int:
    """A card's index in a row of 24, by absolute rank."""
    return _CARD_INDICES[order.anchor, order.swapped, card]  # type: ignore[no-any-return]


@inlined
def relative_index(order: CanonicalOrder, card: int) -> int:
    """The index in a row of 24, by relative rank, of a card that is in play."""
    suit_start = _SUIT_STARTS[suit_index(order, SUIT_OF[order.anchor, card])]
    higher_cards = higher_in_suit(order.anchor, card, order.in_play)
    return suit_start + size(higher_cards)  # type: ignore[no-any-return]


@inlined
def encode_by_relative_rank(row: Array, order: CanonicalOrder, cards: int) -> None:
    """Set the entry of each of a set of cards in a row of 24."""
    while cards:
        row[relative_index(order, lowest(cards))] = 1
        cards = without_lowest(cards)


@inlined
def canonical_action(order: CanonicalOrder, action: int) -> int:
    """A legal action's id, with a card given by relative rank and a bid's suit by its index."""
    if action < CARDS:
        return relative_index(order, action)
    if action == PASS:
        return action
    first_bid = ALONE if action >= ALONE else CALL
    return first_bid + suit_index(order, action - first_bid)


@inlined
def _suit_sort_key(view: ViewRecord, suit: int) -> int:
    """Of the two suits of the other colour, the one with the larger key comes first.

    From its highest bit down, the key holds whether the suit was led to the current trick, the
    observer's cards in it, its cards that have been played, and whether it is the upcard's suit.
    """
    first_card = card_of(suit, NINE)
    all_ranks = bit(RANKS) - 1
    held_ranks = (view.hand >> first_card) & all_ranks
    played_ranks = (view.played >> first_card) & all_ranks
    key = int(view.trick_size > 0 and view.led_suit == suit)
    key = (key << RANKS) | held_ranks
    key = (key << RANKS) | played_ranks
    return 2 * key + int(printed_suit(view.upcard) == suit)
