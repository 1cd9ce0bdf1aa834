"""Questions about cards that bots and encoders share: which are unseen, and which outrank which.

Sets of cards are bit sets. A card's suit is its suit in play, so the left bower is a trump.
"""

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined
from euchre_env.core.cards import BEATERS, CARDS_IN, DECK, POWER, SUIT_OF
from euchre_env.core.state import NONE, PICKED_UP, SEATS, ViewRecord


@inlined
def trumps_of(trump: int) -> int:
    """Return the set of all seven trumps."""
    return CARDS_IN[trump, trump]  # type: ignore[no-any-return]


@inlined
def cards_of_same_suit(trump: int, card: int) -> int:
    """Return the set of all cards in `card`'s suit, including `card`."""
    return CARDS_IN[trump, SUIT_OF[trump, card]]  # type: ignore[no-any-return]


@inlined
def unseen_cards(view: ViewRecord) -> int:
    """Return the cards that may be in another seat's hand, counting an upcard that was taken."""
    accounted_for = view.hand | view.played
    if view.upcard_fate != PICKED_UP:
        accounted_for |= bit(view.upcard)
    if view.discard != NONE:
        accounted_for |= bit(view.discard)
    return DECK & ~accounted_for


@inlined
def may_hold(view: ViewRecord, seat: int) -> int:
    """Return the cards that `seat`, which is not the observer, may still play."""
    if has(view.sitting_out, seat):
        return 0
    cards = unseen_cards(view) & ~view.ruled_out[seat]
    # Only the dealer can hold the upcard.
    return cards if seat == view.dealer else cards & ~bit(view.upcard)  # type: ignore[no-any-return]


@inlined
def higher_in_suit(trump: int, card: int, cards: int) -> int:
    """Return those of `cards` that are in `card`'s suit and higher than it."""
    return cards & BEATERS[trump, card] & cards_of_same_suit(trump, card)  # type: ignore[no-any-return]


@inlined
def lower_in_suit(trump: int, card: int, cards: int) -> int:
    """Return those of `cards` that are in `card`'s suit and lower than it."""
    not_lower = BEATERS[trump, card] | bit(card)
    return cards & ~not_lower & cards_of_same_suit(trump, card)  # type: ignore[no-any-return]


@inlined
def bosses(trump: int, cards: int, others: int) -> int:
    """Return the boss cards among `cards`: those with no higher card of their suit in `others`."""
    boss_cards = 0
    while cards:
        card = lowest(cards)
        is_boss = higher_in_suit(trump, card, others) == 0
        boss_cards |= bit(card) * is_boss  # Multiplying by the condition avoids a branch.
        cards = without_lowest(cards)
    return boss_cards


@inlined
def strongest(trump: int, cards: int) -> int:
    """Return the card with the highest `POWER` in a non-empty set. The lowest id wins a tie."""
    return _extreme_by_power(trump, cards, 1)


@inlined
def weakest(trump: int, cards: int) -> int:
    """Return the card with the lowest `POWER` in a non-empty set. The lowest id wins a tie."""
    return _extreme_by_power(trump, cards, -1)


@inlined
def _extreme_by_power(trump: int, cards: int, sign: int) -> int:
    """Return the card that maximizes `sign * POWER`."""
    best = lowest(cards)
    cards = without_lowest(cards)
    while cards:
        card = lowest(cards)
        is_better = sign * (POWER[trump, card] - POWER[trump, best]) > 0
        best = card if is_better else best
        cards = without_lowest(cards)
    return best


@inlined
def plays_last(view: ViewRecord) -> bool:
    """Return whether the next card completes the trick."""
    return view.trick_size == SEATS - 1 - size(view.sitting_out)
