"""Reasons from the rollouts: an event that is likelier after one move, and favours the better.

An *ending* is an event that settles the points, such as a euchre. Where one move wins more games
than another, some ending favours it. A later call or trick says more, if one stands out.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from euchre_env.core.actions import action_id
from euchre_env.core.cards import CARD_NAMES, LEFT_BOWER, POWER, SUIT_LETTERS, SUIT_OF, SUIT_WORDS
from euchre_env.core.engine import MARCH_POINTS, TRICKS_TO_MAKE, partner_of, team_of
from euchre_env.core.state import NONE, TEAMS, TRICKS, Array
from euchre_env.view import View
from euchre_evaluation.coach.deal_summary import Trick, tricks_in
from euchre_evaluation.coach.judge import Evaluation, Option
from euchre_evaluation.coach.reasons.figures import how_often, how_often_each
from euchre_evaluation.coach.reasons.moves import as_verb
from euchre_evaluation.coach.reasons.replays import replay
from euchre_evaluation.coach.reasons.words import capitalized, card_words

GOOD, BAD = 1, -1
_MOST_REPLAYS = 1000  # They give a chance to within 0.03, which is finer than its words.
_CLEAR_GAP = 0.05  # A smaller difference in an event's chance may be noise.
_LEAST_SHARE_OF_ENDING = 0.5  # A later call is named if it leads to this much of an ending.
_DECIMALS = 9  # Rounding keeps floating-point noise from telling equal events apart.


class Event(NamedTuple):
    """Something that happens in some of the rollouts of two moves."""

    words: str  # such as "you are euchred"
    sign: int  # GOOD or BAD, for the mover
    happens: Array  # bool [2, worlds]: after the better move, and after the worse


class Comparison:
    """The rollouts of two options, and the sentences that tell them apart."""

    def __init__(self, evaluation: Evaluation, better: Option, worse: Option) -> None:
        self._evaluation = evaluation
        self._view = evaluation.views[0]
        self._options = (better, worse)
        self._rows = [evaluation.rows[option.action] for option in self._options]
        self._counts = evaluation.results.counts[self._rows]
        self._replayed = slice(min(*self._counts, _MOST_REPLAYS))

    def ending_text(self) -> str:
        """The ending that favours the better move most, or nothing if none does."""
        ending = self._main_ending()
        return self._compared(ending) if ending else ""

    def event_text(self) -> str:
        """The later call or trick that favours the better move most, or else the ending."""
        if self._view.phase == "bid":
            return self._later_call_text() or self.ending_text()
        if self._view.phase in ("discard", "play"):
            return self._trick_text() or self.ending_text()
        return self.ending_text()

    def _main_ending(self) -> Event | None:
        endings = self._evaluation.results.endings[self._rows]
        ending = max(_endings(endings, team_of(self._view.seat)), key=self._gap)
        # The judge has already found that the difference is real, unless the two moves tie.
        _, worse = self._options
        least_gap = _CLEAR_GAP if worse.tied else 0
        return ending if self._gap(ending) > least_gap else None

    def _later_call_text(self) -> str:
        """The later call that leads to most of the main ending, if a pass makes that likelier."""
        ending = self._main_ending()
        if ending is None:
            return ""
        likelier = int(np.argmax(self._chances(ending)))
        if self._options[likelier].action != "pass":
            return ""
        hands = replay(self._evaluation, self._options[likelier], self._replayed).records
        weights = self._weights(len(hands))
        ending_weights = weights * ending.happens[likelier, self._replayed]
        for call, is_called in _calls(hands, self._view.seat):
            both = ending_weights @ is_called
            if both > _LEAST_SHARE_OF_ENDING * ending_weights.sum():
                chance = float(weights @ is_called)
                return (
                    f"If you pass, {call} {how_often(chance)}, "
                    f"and then {ending.words} {how_often(both / chance)}."
                )
        return ""

    def _trick_text(self) -> str:
        """The event in the tricks that differs most, on the deals where the result differs too."""
        offsets = self._evaluation.results.win_offsets[self._rows, self._replayed]
        gains = self._weights(offsets.shape[1]) * np.sign(offsets[0] - offsets[1])

        def relevance(event: Event) -> float:
            better, worse = event.happens @ gains
            return float(round(event.sign * (better - worse), _DECIMALS))

        clear = [event for event in self._trick_events() if self._gap(event) >= _CLEAR_GAP]
        relevant = [event for event in clear if relevance(event) > 0]
        return self._compared(max(relevant, key=relevance)) if relevant else ""

    def _trick_events(self) -> list[Event]:
        shape = (len(self._options), self._replayed.stop)
        happens: dict[tuple[str, int], Array] = defaultdict(lambda: np.zeros(shape, bool))
        finished_tricks = sum(self._view.tricks_won)
        for row, option in enumerate(self._options):
            for world, hand in enumerate(replay(self._evaluation, option, self._replayed)):
                for trick in tricks_in(hand)[finished_tricks:]:
                    for event in _events_in(trick, self._view):
                        happens[event][row, world] = True
        return [Event(words, sign, worlds) for (words, sign), worlds in happens.items()]

    def _weights(self, worlds: int) -> Array:
        """The weights of the first `worlds`, which are a fair sample."""
        weights = self._evaluation.results.belief.weights[:worlds]
        return weights / weights.sum()  # type: ignore[no-any-return]

    def _chances(self, event: Event) -> list[float]:
        """The event's chance after each move, over the worlds in which that move was played."""
        by_move = (row[:count] for row, count in zip(event.happens, self._counts, strict=True))
        return [float(row @ self._weights(len(row))) for row in by_move]

    def _gap(self, event: Event) -> float:
        """How far the event favours the better move."""
        better, worse = self._chances(event)
        return round(event.sign * (better - worse), _DECIMALS)

    def _compared(self, event: Event) -> str:
        """Say how often the event happens, first after the move that makes it likelier."""
        record = self._evaluation.views.records[0]
        moves = [as_verb(record, action_id(option.action)) for option in self._options]
        (lower, other_move), (higher, move) = sorted(zip(self._chances(event), moves, strict=True))
        often, seldom = how_often_each(higher, lower)
        return capitalized(
            f"{event.words} {often} if you {move}, but {seldom} if you {other_move}."
        )


def _endings(endings: Array, team: int) -> Iterator[Event]:
    """The ways in which a hand may end for `team`. Of two that coincide, the first says more."""
    maker = endings["maker"]
    we_called = (maker != NONE) & (maker % TEAMS == team)
    they_called = (maker != NONE) & ~we_called
    our_tricks = endings["tricks_won"][..., team]
    their_tricks = endings["tricks_won"][..., 1 - team]
    points = endings["points"][..., team] - endings["points"][..., 1 - team]
    yield Event("you are euchred", BAD, we_called & (their_tricks >= TRICKS_TO_MAKE))
    yield Event("you euchre them", GOOD, they_called & (our_tricks >= TRICKS_TO_MAKE))
    yield Event("your side takes all five tricks", GOOD, we_called & (our_tricks == TRICKS))
    yield Event("they take all five tricks", BAD, they_called & (their_tricks == TRICKS))
    yield Event("your side scores", GOOD, endings["points"][..., team] > 0)
    yield Event("they score", BAD, endings["points"][..., 1 - team] > 0)
    for lone_points in np.unique(abs(points[abs(points) > MARCH_POINTS])):
        yield Event(f"you gain {lone_points} points", GOOD, points == lone_points)
        yield Event(f"you lose {lone_points} points", BAD, points == -lone_points)


def _calls(hands: Array, seat: int) -> Iterator[tuple[str, Array]]:
    """Each call in words, with the finished `hands` in which it was made. The exact come first."""
    maker = hands["maker"]
    callers = {
        "they call": (maker != NONE) & (maker % TEAMS != team_of(seat)),
        "your partner calls": maker == partner_of(seat),
        "you get to call": maker == seat,
    }
    for caller, is_caller in callers.items():
        for suit, name in enumerate(SUIT_WORDS):
            yield f"{caller} {name}", is_caller & (hands["trump"] == suit)
    for caller, is_caller in callers.items():
        yield f"{caller} trump", is_caller


def _events_in(trick: Trick, view: View) -> Iterator[tuple[str, int]]:
    """What happens in one trick, in words for the seat of `view`, with each event's sign."""
    assert view.trump is not None
    assert trick.winner is not None
    trump = SUIT_LETTERS.index(view.trump)
    cards = {seat: CARD_NAMES.index(card) for seat, card in trick.plays if card}
    led_card, *_ = cards.values()
    is_trumped = SUIT_OF[trump, led_card] != SUIT_OF[trump, cards[trick.winner]]
    partner = partner_of(view.seat)

    if trick.winner == view.seat:
        for seat, card in cards.items():
            if seat not in (view.seat, partner) and POWER[trump, card] == LEFT_BOWER:
                yield "your right bower catches the left", GOOD
        own_card = card_words(cards[view.seat], trump).removeprefix("the ")
        yield f"your {own_card} takes a trick", GOOD
    elif trick.winner == partner:
        if is_trumped:
            yield "your partner goes on to trump a trick", GOOD
        yield "your partner goes on to take a trick", GOOD
    elif is_trumped:
        yield "they go on to trump a trick", BAD
