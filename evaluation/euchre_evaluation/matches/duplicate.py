"""Playing each board, a game or a single hand, at two tables with the partnerships swapped."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, AgentError
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.rollout.seating import Seating, seat_agents
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.rules import Rules
from euchre_env.core.state import NONE, OVER, STATE, TEAMS, Array
from euchre_env.core.state_arrays import deal_next_hands, new_tables

A, B, PARTNER_A, PARTNER_B = range(4)
# By table and seat. A's team has the table's number, and each player gets its rival's cards.
SEATING = np.array([[A, B, PARTNER_A, PARTNER_B], [B, A, PARTNER_B, PARTNER_A]])
LOST, UNFINISHED, WON = range(3)  # in half wins


class FinishedHands(NamedTuple):
    """Hands in the order of their deal, table and number."""

    states: Array  # STATE [hands]
    rows: Array  # [hands]: the row of `Boards` that each belongs to
    tables: Array  # [hands]: 0 or 1, which is also A's team


_NO_HANDS = FinishedHands(np.zeros(0, STATE), np.zeros(0, np.int64), np.zeros(0, np.int64))


class Boards(NamedTuple):
    """The results of consecutive games or single hands, as `[boards, tables]`."""

    first: int
    whole_games: bool
    points: Array  # A's, less B's
    hands: Array
    half_wins: Array  # A's
    every_hand: FinishedHands  # empty unless asked for


@dataclass(frozen=True)
class Duplicate:
    """`players` are A, B, A's partner and B's partner."""

    players: Sequence[Agent]
    rules: Rules
    seed: int
    whole_games: bool
    tables: int = TEAMS  # 1 where a second table would only repeat the first
    keep_hands: bool = False

    def play(
        self,
        boards: int,
        threads: int | None = None,
        batch_size: int | None = None,
        pauses: Sequence[int] = (),
    ) -> Generator[Boards, None, None]:
        """Boards 0 to `boards - 1`, in order, in batches of which one ends at each of `pauses`."""
        workers = thread_count(threads)
        if not all(player.thread_safe for player in self.players):
            workers = 1
        largest = batch_size or min(player.batch_size for player in self.players)
        batches = _batches([0, *pauses, boards], min(largest, -(-boards // workers)))
        with ExitStack() as stack:
            for player in self.players:
                stack.enter_context(player.on_one_core())
            seatings = [
                stack.enter_context(seat_agents([self.players[role] for role in roles]))
                for roles in SEATING[: self.tables]
            ]
            play_batch = partial(self._play_batch, seatings)
            try:
                yield from map_in_threads(play_batch, batches, workers)
            except AgentError as error:
                raise AgentError(f"{error}\nmatch seed: {self.seed}") from error.__cause__

    def _play_batch(self, seatings: list[Seating], boards: slice) -> Boards:
        """One table after the other: in one batch, an agent would see its opponents' cards."""
        games = np.arange(boards.start, boards.stop)
        results = np.zeros((self.tables, 3, len(games)), np.int64)
        kept = []
        for table, seating in enumerate(seatings):
            kept += self._play_table(table, seating, games, results[table])
        points, hands, half_wins = results.transpose(1, 2, 0)
        return Boards(
            boards.start, self.whole_games, points, hands, half_wins, self._in_order(kept)
        )

    def _play_table(
        self, table: int, seating: Seating, games: Array, results: Array
    ) -> list[tuple[Array, Array]]:
        """Fill in `results`. Returns the hands to keep, with their places in the batch."""
        lineup, seats = Lineup(seating.agents), same_seats(seating.places, len(games))
        states, going_on = new_tables(self.seed, games, self.rules), np.ones(len(games), bool)
        kept = []
        while going_on.any():
            lineup.play(states, seats)
            _count_hand(states, going_on, table, *results)
            if self.keep_hands:
                rows = np.flatnonzero(going_on)
                kept.append((rows * self.tables + table, states.take(rows)))
            if not self.whole_games:
                break
            going_on = deal_next_hands(states)
        return kept

    def _in_order(self, kept: list[tuple[Array, Array]]) -> FinishedHands:
        if not kept:
            return _NO_HANDS
        tables = np.concatenate([tables for tables, _ in kept])
        order = np.argsort(tables, kind="stable")
        states = np.frombuffer(b"".join(states.tobytes() for _, states in kept), STATE)
        return FinishedHands(states.take(order), *np.divmod(tables[order], self.tables))


def _batches(limits: list[int], size: int) -> Iterator[slice]:
    for start, stop in pairwise(limits):
        yield from (slice(start + a.start, start + a.stop) for a in slices(stop - start, size))


@entry_point
def _count_hand(
    states: Array, going_on: Array, team: int, points: Array, hands: Array, half_wins: Array
) -> None:
    for table in range(len(states)):
        view = states[table].current
        if going_on[table] and view.phase == OVER:
            points[table] += engine.net_points(view, team)
            hands[table] += 1
            winner = engine.winner(view)
            half_wins[table] = UNFINISHED if winner == NONE else WON if winner == team else LOST
