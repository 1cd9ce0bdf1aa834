"""One likely deal on which two actions lead to different results, played out both ways."""

from dataclasses import dataclass

import numpy as np

from euchre_env.core.engine import net_points, team_of
from euchre_env.render.text import all_hands, pretty
from euchre_env.table import Table
from euchre_env.view import View, Views
from euchre_evaluation.coach.deal_summary import Play, tricks_in
from euchre_evaluation.coach.judge import Evaluation, Option
from euchre_evaluation.coach.reasons.replays import replay


@dataclass(frozen=True)
class Line:
    """How the hand goes on after one action."""

    action: str
    later_calls: list[tuple[int, str]]  # the seats and bids of the calls that follow it
    tricks: list[list[Play]]  # the seats and cards of each trick not yet finished
    winners: list[int | None]  # the seat that takes each of them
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
        finished = replay(evaluation, option, slice(world, world + 1))
        lines.append(_line(start.view(), option.action, finished))
    return Example(all_hands(start), lines)


def _line(before: View, action: str, finished: Views) -> Line:
    after = finished[0]
    later_moves = after.history[len(before.history) + 1 :]
    tricks = tricks_in(after)[sum(before.tricks_won) :]
    return Line(
        action=action,
        # Only a bid that names a suit, such as "call H" or "alone H", has a space in it.
        later_calls=[(seat, move) for seat, _, move in later_moves if move and " " in move],
        tricks=[trick.plays for trick in tricks],
        winners=[trick.winner for trick in tricks],
        points=int(net_points(finished.records[0], team_of(before.seat))),
    )


def call_text(player: str, call: str) -> str:
    """Such as "your partner calls ♥ alone"."""
    bid, suit = call.split()
    verb = "call" if player.casefold() == "you" else "calls"
    return f"{player} {verb} {pretty(suit)}{' alone' if bid == 'alone' else ''}"


def result_text(line: Line) -> str:
    if not line.points:
        return "the hand is thrown in"
    return f"you {'gain' if line.points > 0 else 'lose'} {abs(line.points)}"
