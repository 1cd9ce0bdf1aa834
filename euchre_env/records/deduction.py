"""What follows about cards that a record shows only in part. Each is a set of possible cards.

A card is ruled out only where it is impossible, so a set with one card left is no guess.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import permutations, product
from operator import or_
from typing import NamedTuple

from euchre_env._support.bits import bit, has, size, to_list
from euchre_env.core import engine
from euchre_env.core.cards import BEATERS, CARDS_IN, DECK
from euchre_env.core.state import HAND_SIZE, SEATS, ViewRecord

Trick = tuple[int, ...]  # from the leader


class Holding(NamedTuple):
    """What is known of a seat's hand as play begins."""

    certain: int
    possible: int


class Line(NamedTuple):
    """One way that the tricks may have gone."""

    seats: list[int]  # of each play, in order
    cards: list[int]
    winners: list[int]  # of each whole trick


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def known(sets: Iterable[int]) -> int:
    """The cards of those sets that have only one."""
    return union(cards for cards in sets if size(cards) == 1)


def possible_lines(view: ViewRecord, tricks: list[Trick], hands: Sequence[Holding]) -> list[Line]:
    """A line for each way of naming the tricks' winners that the cards allow."""
    players, trump = SEATS - size(view.sitting_out), int(view.trump)
    orders = [[leader] for leader in range(SEATS)]
    for order, _ in product(orders, range(players - 1)):
        order.append(int(engine.next_active(view, order[-1])))
    winning_places = [
        [place for place in range(players) if all(_won_at(place, trick, trump))]
        for trick in tricks
        if len(trick) == players
    ]
    lines = []
    for places in product(*winning_places):
        leaders = [int(view.turn)]
        for place in places:
            leaders.append(orders[leaders[-1]][place])
        seats = [seat for leader in leaders for seat in orders[leader]][: sum(map(len, tricks))]
        written = (cards for trick in tricks for cards in trick)
        cards = [card & hands[seat].possible for card, seat in zip(written, seats, strict=True)]
        line, before = Line(seats, cards, leaders[1:]), None
        while all(cards) and cards != before:
            before = cards.copy()
            _use_each_card_once(line, hands)
            _follow_suit(line, hands, players, trump)
            for number, place in enumerate(places):
                trick = slice(number * players, (number + 1) * players)
                cards[trick] = _won_at(place, tuple(cards[trick]), trump)
        if all(cards):
            lines.append(line)
    return lines


def rest_of_hand(written: Sequence[int], shown: int, unseen: int) -> int | None:
    """The `unseen` cards that a hand as `written` must hold beside those `shown`.

    None if it cannot be that hand.
    """
    places = [*written, *[DECK] * (HAND_SIZE - len(written))]
    cards, forced = to_list(shown), None
    for order in set(permutations(places)):
        rest = [place & unseen for place in order[len(cards) :]]
        if all(map(has, order, cards)) and all(rest) and size(union(rest)) >= len(rest):
            forced = known(rest) if forced is None else forced & known(rest)
    return forced


def _use_each_card_once(line: Line, hands: Sequence[Holding]) -> None:
    held = [hand.certain for hand in hands]
    for play, seat in enumerate(line.seats):
        if size(card := line.cards[play]) == 1:
            line.cards[:] = [other & ~card for other in line.cards]
            held[seat] |= card
            line.cards[play] = card if size(held[seat]) <= HAND_SIZE else 0


def _follow_suit(line: Line, hands: Sequence[Holding], players: int, trump: int) -> None:
    cards = line.cards
    for play, seat in enumerate(line.seats):
        lead = cards[play - play % players]
        led = [suit for suit in CARDS_IN[trump].tolist() if suit & lead]
        if play % players == 0 or len(led) != 1:
            continue
        own = [other for other, player in enumerate(line.seats) if player == seat]
        if hands[seat].certain & led[0] & ~union(cards[other] for other in own if other < play):
            cards[play] &= led[0]
        if not cards[play] & led[0]:
            for later in own[own.index(play) :]:
                cards[later] &= ~led[0]


@lru_cache(1 << 12)
def _won_at(place: int, trick: Trick, trump: int) -> Trick:
    """`trick`, with only the cards that let the one at `place` win it."""
    suits, kept = CARDS_IN[trump].tolist(), [0] * len(trick)
    for led in suits:
        led_by = [trick[0] & led, *trick[1:]]
        for card in to_list(led_by[place] & (led | suits[trump])):
            fitting = [cards & ~int(BEATERS[trump, card] | bit(card)) for cards in led_by]
            fitting[place] = int(bit(card))
            if all(fitting):
                kept = list(map(or_, kept, fitting))
    return tuple(kept)
