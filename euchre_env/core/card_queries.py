"""What any card player reads off a view: which cards are out, which are good, which are spare."""

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.cards import BEATERS, CARDS_IN, DECK, POWER, SUIT_OF
from euchre_env.core.state import NONE, PICKED_UP, SEATS, ViewRecord


@inlined
def trumps_of(trump: int) -> int:
    return CARDS_IN[trump, trump]  # type: ignore[no-any-return]


@inlined
def suit_mates(trump: int, card: int) -> int:
    """All the cards of `card`'s suit."""
    return CARDS_IN[trump, SUIT_OF[trump, card]]  # type: ignore[no-any-return]


@inlined
def unseen_cards(view: ViewRecord) -> int:
    """The cards that another seat may hold."""
    gone = view.hand | view.played
    if view.upcard_fate != PICKED_UP:
        gone |= bit(view.upcard)
    if view.discard != NONE:
        gone |= bit(view.discard)
    return DECK & ~gone


@inlined
def may_hold(view: ViewRecord, seat: int) -> int:
    """The cards that another seat may still play."""
    if has(view.sitting_out, seat):
        return 0
    cards = unseen_cards(view) & ~view.ruled_out[seat]
    return cards if seat == view.dealer else cards & ~bit(view.upcard)  # type: ignore[no-any-return]


@inlined
def outranked_by(trump: int, card: int, cards: int) -> int:
    """Those of `cards` that are higher in `card`'s own suit."""
    return cards & BEATERS[trump, card] & suit_mates(trump, card)  # type: ignore[no-any-return]


@inlined
def outranks(trump: int, card: int, cards: int) -> int:
    """Those of `cards` that are lower in `card`'s own suit."""
    return cards & ~(BEATERS[trump, card] | bit(card)) & suit_mates(trump, card)  # type: ignore[no-any-return]


@jitable
def bosses(trump: int, cards: int, rivals: int) -> int:
    """Those of `cards` that none of `rivals` outranks in their own suit."""
    found = 0
    while cards:
        card = lowest(cards)
        found |= bit(card) * (outranked_by(trump, card, rivals) == 0)
        cards = without_lowest(cards)
    return found


@jitable
def strongest(trump: int, cards: int) -> int:
    return _most_powerful(trump, cards, 1)


@jitable
def weakest(trump: int, cards: int) -> int:
    return _most_powerful(trump, cards, -1)


@jitable
def _most_powerful(trump: int, cards: int, direction: int) -> int:
    best = lowest(cards)
    cards = without_lowest(cards)
    while cards:
        card = lowest(cards)
        best = card if direction * (POWER[trump, card] - POWER[trump, best]) > 0 else best
        cards = without_lowest(cards)
    return best


@inlined
def plays_last(view: ViewRecord) -> bool:
    """Whether the card to be played ends the trick."""
    return view.trick_size == SEATS - 1 - size(view.sitting_out)
