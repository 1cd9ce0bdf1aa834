"""One likely deal on which two actions lead to different results, played out both ways."""

from dataclasses import dataclass

import numpy as np

from euchre_env.core.actions import action_id
from euchre_env.core.engine import net_points, team_of
from euchre_env.core.state import SEATS
from euchre_env.render.text import all_hands, pretty, tricks_of
from euchre_env.table import Table
from euchre_env.view import View
from euchre_evaluation.coach.judge import Evaluation, Option
from euchre_evaluation.coach.reasons.words import capitalized, listed, seat_words


@dataclass(frozen=True)
class Line:
    """How the hand goes on after one action."""

    action: str
    later_calls: list[tuple[int, str]]  # the seats and bids of the calls that follow it
    tricks: list[list[tuple[int, str]]]  # the seats and cards of each trick not yet finished
    points: int  # those of the mover's team, less the other team's


@dataclass(frozen=True)
class Example:
    """A deal that fits all that the mover knows."""

    hands: list[list[str]]  # by seat, as they are before the move
    lines: list[Line]  # after the better action, and after the worse one


def find_example(evaluation: Evaluation, better: Option, worse: Option) -> Example:
    """Of the deals on which `better` wins more games, the likeliest with the commonest results."""
    results = evaluation.results
    rows = [evaluation.rows[better.action], evaluation.rows[worse.action]]
    offsets = results.win_offsets[rows, : results.counts[rows].min()]
    worlds = np.flatnonzero(offsets[0] > offsets[1])
    weights = results.belief.weights[worlds]
    _, groups = np.unique(offsets[:, worlds], axis=1, return_inverse=True)
    groups = groups.ravel()
    is_commonest = groups == np.bincount(groups, weights).argmax()
    world = worlds[(weights * is_commonest).argmax()]

    start = Table.from_state(results.belief.states[world])
    lines = []
    for option in (better, worse):
        table = start.copy()
        table.step(action_id(option.action))
        evaluation.lineup.play(table.states, results.belief.agents[world : world + 1])
        lines.append(_line(start.view(), option.action, table))
    return Example(all_hands(start), lines)


def _line(before: View, action: str, finished: Table) -> Line:
    after = finished.view()
    later_moves = after.history[len(before.history) + 1 :]
    return Line(
        action=action,
        # Only a bid that names a suit, such as "call H" or "alone H", has a space in it.
        later_calls=[(seat, move) for seat, _, move in later_moves if move and " " in move],
        tricks=tricks_of(after)[sum(before.tricks_won) :],
        points=int(net_points(finished.record.current, team_of(before.seat))),
    )


def example_text(example: Example, view: View, action_words: list[str]) -> str:
    """The example in sentences. `action_words` name the actions of its two lines."""
    others = [(view.seat + distance) % SEATS for distance in range(1, SEATS)]
    holdings = [
        f"{seat_words(seat, view.seat)} holds {_cards_text(example.hands[seat])}"
        for seat in others
        if seat not in view.sitting_out
    ]
    sentences = [f"In one likely deal where it matters, {listed(holdings)}."]
    for line, words in zip(example.lines, action_words, strict=True):
        events = []
        for seat, call in line.later_calls:
            events.append(call_text(seat_words(seat, view.seat), call))
        if line.tricks:
            tricks = (_cards_text([card for _, card in trick]) for trick in line.tricks)
            events.append(f"the tricks go {' / '.join(tricks)}")
        events.append(result_text(line))
        sentences.append(capitalized(f"after {words}, {listed(events)}."))
    return " ".join(sentences)


def call_text(player: str, call: str) -> str:
    """Such as "your partner calls ♥ alone"."""
    bid, suit = call.split()
    verb = "call" if player.casefold() == "you" else "calls"
    return f"{player} {verb} {pretty(suit)}{' alone' if bid == 'alone' else ''}"


def result_text(line: Line) -> str:
    if not line.points:
        return "the hand is thrown in"
    return f"you {'gain' if line.points > 0 else 'lose'} {abs(line.points)}"


def _cards_text(cards: list[str]) -> str:
    return " ".join(map(pretty, cards))
