"""Deducing the cards that a record shows only in part, by constraint propagation.

Each such card has a set of candidates, stored as a bit set. A candidate is removed only when it is
impossible, so a set with one card left is certain. An empty set means a contradiction.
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

Trick = tuple[int, ...]
"""The candidates for each card of a trick, by position. The lead is at position 0."""


class KnownHand(NamedTuple):
    """What is known about a seat's hand at the start of the play."""

    certain: int  # The set of cards that it must hold.
    possible: int  # The set of cards that it may hold, including the certain ones.


class LineOfPlay(NamedTuple):
    """One way in which the tricks may have gone. A play is one card laid in a trick."""

    seats: list[int]  # The seat that made each play.
    candidates: list[int]  # The set of cards that each play may have been.
    winners: list[int]  # The seat that won each complete trick.


def union(sets: Iterable[int]) -> int:
    """Return the union of some bit sets."""
    return reduce(or_, sets, 0)


def possible_lines(
    view: ViewRecord, tricks: list[Trick], hands: Sequence[KnownHand]
) -> list[LineOfPlay]:
    """Return a line of play for each choice of trick winners that leads to no contradiction.

    `view` is the position before the first lead. A record lists cards without their seats, and the
    winner of a trick leads the next, so an unknown card can hide who played every later one.
    Choosing the winners fixes the seats, and the rules then narrow the candidates.
    """
    trump = int(view.trump)
    players = SEATS - size(view.sitting_out)
    order_from = [_order_of_play(view, leader, players) for leader in range(SEATS)]
    recorded = [candidates for trick in tricks for candidates in trick]
    complete_tricks = [trick for trick in tricks if len(trick) == players]
    choices = [_positions_that_can_win(trick, trump) for trick in complete_tricks]

    lines = []
    for winning_positions in product(*choices):
        leaders = [int(view.turn)]
        for position in winning_positions:
            leaders.append(order_from[leaders[-1]][position])
        seats = [seat for leader in leaders for seat in order_from[leader]]
        del seats[len(recorded) :]
        candidates = [
            cards & hands[seat].possible for cards, seat in zip(recorded, seats, strict=True)
        ]
        line = LineOfPlay(seats, candidates, winners=leaders[1:])
        _propagate(line, winning_positions, hands, players, trump)
        if all(line.candidates):
            lines.append(line)
    return lines


def rest_of_hand(recorded: Sequence[int], known: int, unseen: int) -> int | None:
    """Return the set of `unseen` cards that a dealt hand must hold besides the `known` ones.

    `recorded` has the candidates for each card that the file lists in the hand. Every way of
    matching the known cards to those entries is tried, and a card is certain if each way forces
    it. Returns None if there is no way.
    """
    unlisted = [DECK] * (HAND_SIZE - len(recorded))
    known_cards = to_list(known)
    forced = None
    for entries in set(permutations([*recorded, *unlisted])):
        matched = zip(entries, known_cards, strict=False)
        if not all(has(entry, card) for entry, card in matched):
            continue
        rest = [entry & unseen for entry in entries[len(known_cards) :]]
        if not all(rest) or size(union(rest)) < len(rest):
            continue
        certain = union(candidates for candidates in rest if size(candidates) == 1)
        forced = certain if forced is None else forced & certain
    return forced


def _order_of_play(view: ViewRecord, leader: int, players: int) -> list[int]:
    """Return the seats in the order in which they play to a trick that `leader` leads."""
    order = [leader]
    while len(order) < players:
        order.append(int(engine.next_active(view, order[-1])))
    return order


def _positions_that_can_win(trick: Trick, trump: int) -> list[int]:
    positions = range(len(trick))
    return [position for position in positions if all(_narrow_to_winner(trick, position, trump))]


def _propagate(
    line: LineOfPlay,
    winning_positions: Sequence[int],
    hands: Sequence[KnownHand],
    players: int,
    trump: int,
) -> None:
    """Narrow `line.candidates` in place, until nothing changes or some set is empty."""
    candidates = line.candidates
    previous = None
    while all(candidates) and candidates != previous:
        previous = candidates.copy()
        _use_each_card_once(line, hands)
        _follow_suit(line, hands, players, trump)
        for number, position in enumerate(winning_positions):
            plays = slice(number * players, (number + 1) * players)
            candidates[plays] = _narrow_to_winner(tuple(candidates[plays]), position, trump)


def _use_each_card_once(line: LineOfPlay, hands: Sequence[KnownHand]) -> None:
    """Remove each certain card from the other plays, and allow no seat more than five cards."""
    candidates = line.candidates
    held = [hand.certain for hand in hands]
    for play, seat in enumerate(line.seats):
        only_card = candidates[play]
        if size(only_card) != 1:
            continue
        candidates[:] = [cards & ~only_card for cards in candidates]
        held[seat] |= only_card
        candidates[play] = only_card if size(held[seat]) <= HAND_SIZE else 0


def _follow_suit(line: LineOfPlay, hands: Sequence[KnownHand], players: int, trump: int) -> None:
    """Apply the duty to follow suit to every trick whose led suit is certain."""
    candidates = line.candidates
    for play, seat in enumerate(line.seats):
        position = play % players
        if position == 0:
            continue
        lead = candidates[play - position]
        possible_led_suits = [suit for suit in CARDS_IN[trump].tolist() if suit & lead]
        if len(possible_led_suits) != 1:
            continue
        led_suit_cards = possible_led_suits[0]
        own_plays = [index for index, player in enumerate(line.seats) if player == seat]

        # A seat that certainly still holds a card of the led suit must have followed.
        possibly_played = union(candidates[index] for index in own_plays if index < play)
        if hands[seat].certain & led_suit_cards & ~possibly_played:
            candidates[play] &= led_suit_cards

        # A seat that did not follow is void in that suit for the rest of the hand.
        if not candidates[play] & led_suit_cards:
            for index in own_plays:
                if index > play:
                    candidates[index] &= ~led_suit_cards


@lru_cache(1 << 12)
def _narrow_to_winner(trick: Trick, position: int, trump: int) -> Trick:
    """Return `trick` with only the candidates that let the card at `position` win it."""
    cards_by_suit = CARDS_IN[trump].tolist()
    trumps = cards_by_suit[trump]
    kept = [0] * len(trick)
    for led_suit_cards in cards_by_suit:
        given_lead = [trick[0] & led_suit_cards, *trick[1:]]
        # Only a trump or a card of the led suit can win.
        for winner in to_list(given_lead[position] & (led_suit_cards | trumps)):
            not_losers = int(BEATERS[trump, winner] | bit(winner))
            narrowed = [candidates & ~not_losers for candidates in given_lead]
            narrowed[position] = int(bit(winner))
            if all(narrowed):
                kept = [old | new for old, new in zip(kept, narrowed, strict=True)]
    return tuple(kept)
