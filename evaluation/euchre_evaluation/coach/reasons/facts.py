"""What the player who is to play or discard a card knows. Sets of cards are bit sets."""

import numpy as np

from euchre_agents.search.beliefs import Belief
from euchre_env._support.bits import bit, has, size, to_list
from euchre_env.core.card_queries import (
    cards_of_same_suit,
    higher_in_suit,
    may_hold,
    strongest,
    trumps_of,
    weakest,
)
from euchre_env.core.cards import BEATERS, CARDS_IN, SUIT_OF, SUIT_WORDS
from euchre_env.core.engine import left_of, next_active, partner_of, team_of
from euchre_env.core.state import SEATS, Array, ViewRecord
from euchre_evaluation.coach.reasons.words import card_words, seat_words, singular_suit

_NEARLY_SURE = 0.8


class Facts:
    """Answers questions about the cards, from one view and the belief that goes with it.

    A card is *out* unless the view rules out that another seat will play it. A sentence that says
    "cannot" or "sure" rests on that. One that says "can" or "may" rests on a deal of the belief in
    which it happens. To ruff is to trump a trick to which another suit was led.
    """

    def __init__(self, view: ViewRecord, belief: Belief) -> None:
        self.view = view
        self._belief = belief
        self.trump = int(view.trump)
        self.hand = int(view.hand)
        self.all_trumps = int(trumps_of(self.trump))
        self.own_trumps = self.hand & self.all_trumps
        self.partner = partner_of(view.seat)
        self.we_called = team_of(view.maker) == team_of(view.seat)
        self.our_tricks = int(view.tricks_won[team_of(view.seat)])
        self.their_tricks = int(view.tricks_won[1 - team_of(view.seat)])

        both_opponents = (left_of(view.seat), left_of(self.partner))
        self.opponents = [seat for seat in both_opponents if not has(view.sitting_out, seat)]
        self.later_seats = self._later_seats()
        self.later_opponents = [seat for seat in self.later_seats if seat in self.opponents]
        self.out = self.out_with([*self.opponents, self.partner])

    def out_with(self, seats: list[int]) -> int:
        """The cards that are not ruled out for all of some other seats."""
        cards = 0
        for seat in seats:
            cards |= int(may_hold(self.view, seat))
        return cards

    def sampled_with(self, seats: list[int]) -> int:
        """The cards that one of `seats` holds, and will play, in some deal of the belief."""
        return _union(self._belief.states["hands"][:, seats]) & self.out_with(seats)

    def sampled_beaters(self, seats: list[int], card: int) -> int:
        """The cards with which one of `seats` can beat `card` in this trick, in some deal."""
        view = self.view
        led_suit = CARDS_IN[self.trump, view.led_suit] if view.trick_size else self.suit_cards(card)
        hands = self._belief.states["hands"][:, seats]
        legal = np.where(hands & led_suit, hands & led_suit, hands)
        return _union(legal) & int(BEATERS[self.trump, card])

    def is_trump(self, card: int) -> bool:
        return has(self.all_trumps, card)

    def suit_cards(self, card: int) -> int:
        """All the cards of `card`'s suit."""
        return int(cards_of_same_suit(self.trump, card))

    def outranks(self, card: int, other: int) -> bool:
        """Whether `card` is a higher card of the same suit as `other`."""
        return bool(higher_in_suit(self.trump, other, bit(card)))

    def higher_out(self, card: int) -> int:
        """The higher cards of its suit that are out."""
        return int(higher_in_suit(self.trump, card, self.out))

    def is_boss(self, card: int) -> bool:
        """Whether no higher card of its suit is out."""
        return not self.higher_out(card)

    def is_winner(self, card: int) -> bool:
        """Whether it is a boss that the opponents are not nearly sure to trump."""
        return self.is_boss(card) and self.ruff_chance(self.opponents, card) < _NEARLY_SURE

    def boss_clause(self, card: int) -> str:
        return f"no other player has a higher {self.one_of_suit(card)} to play"

    def higher_sampled(self, card: int, seats: list[int]) -> int:
        """The higher cards of its suit that one of `seats` holds in some deal."""
        return self.higher_out(card) & self.sampled_with(seats)

    def is_sure_trick(self, card: int) -> bool:
        """Whether it wins whichever later trick it is played to."""
        return self.is_trump(card) and self.is_boss(card)

    def is_singleton(self, card: int) -> bool:
        return size(self.hand & self.suit_cards(card)) == 1

    def beats_trick(self, card: int) -> bool:
        """Whether it beats the cards that are already in the trick."""
        return has(BEATERS[self.trump, self.view.winning_card], card)

    def is_safe(self, card: int) -> bool:
        """Whether no opponent who has yet to play to this trick can beat `card`."""
        return not self.out_with(self.later_opponents) & BEATERS[self.trump, card]

    def shut_out_by(self, card: int, weaker: int) -> int:
        """The cards with which such an opponent can beat `weaker`, and which `card` beats."""
        return self.sampled_beaters(self.later_opponents, weaker) & ~int(BEATERS[self.trump, card])

    def guarded_by(self, guard: int) -> int | None:
        """The card that `guard` protects, if there is one.

        That is the only other card of its suit in the hand, if it is higher and loses to just one
        card that an opponent may hold. `guard` can then be played under that card.
        """
        others = to_list(self.hand & self.suit_cards(guard) & ~bit(guard))
        if len(others) != 1 or not self.outranks(others[0], guard):
            return None
        higher = self.higher_out(others[0])
        return (
            others[0] if size(higher) == 1 and higher & self.sampled_with(self.opponents) else None
        )

    def shown_out(self, seat: int, card: int) -> bool:
        """Whether `seat` has failed to follow `card`'s suit."""
        return has(self.view.ruled_out[seat], card)

    def ruff_chance(self, seats: list[int], card: int) -> float:
        """The chance that one of `seats` holds a trump, and no card of `card`'s suit."""
        hands = self._belief.states["hands"][:, seats]
        can_ruff = (hands & self.suit_cards(card) == 0) & (hands & self.all_trumps != 0)
        return float(np.any(can_ruff, 1) @ self._belief.weights)

    def name(self, card: int) -> str:
        return card_words(card, self.trump)

    def name_lowest(self, cards: int) -> str:
        return self.name(weakest(self.trump, cards))

    def name_highest(self, cards: int) -> str:
        return self.name(strongest(self.trump, cards))

    def name_seat(self, seat: int) -> str:
        return seat_words(seat, self.view.seat)

    def suit(self, card: int) -> str:
        """The card's suit in the plural, such as "clubs" or "trumps"."""
        return "trumps" if self.is_trump(card) else SUIT_WORDS[SUIT_OF[self.trump, card]]

    def one_of_suit(self, card: int) -> str:
        """The card's suit in the singular."""
        return "trump" if self.is_trump(card) else singular_suit(SUIT_OF[self.trump, card])

    def _later_seats(self) -> list[int]:
        """The seats that play to this trick after the player."""
        view = self.view
        seats = [view.seat]
        for _ in range(SEATS - size(view.sitting_out) - view.trick_size - 1):
            seats.append(next_active(view, seats[-1]))
        return seats[1:]


def _union(card_sets: Array) -> int:
    return int(np.bitwise_or.reduce(card_sets, axis=None))
