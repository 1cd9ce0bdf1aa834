"""Duplicate play: each board is played at two tables, with the teams' seats swapped.

A board is one game or one single hand. Each side holds the other's cards at the second table, so
most of the luck of the deal cancels. This is the method of common random numbers.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, AgentError
from euchre_agents.pool import LoadedPool, Player, members_of, sample_member
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.rollout.seating import seat_agents
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.rng import fold_in, uniform
from euchre_env.core.rules import Rules
from euchre_env.core.state import NONE, OVER, STATE, TEAMS, Array
from euchre_env.core.state_arrays import deal_next_hands, new_tables

A, B, PARTNER_A, PARTNER_B = range(4)
# This gives the player by table and seat. A is in team 0 at table 0, and in team 1 at table 1.
SEATING = np.array([[A, B, PARTNER_A, PARTNER_B], [B, A, PARTNER_B, PARTNER_A]])
LOST, UNFINISHED, WON = range(3)  # These count half wins, so that their sums are integers.
_POOL_STREAM = -2  # The deals and the agents' random bits use a seed's streams from 0 up.


class FinishedHands(NamedTuple):
    """Finished hands, ordered by board, then by table, and then by their number in the game."""

    states: Array  # STATE [hands]
    rows: Array  # [hands]: the row of `Boards` that each belongs to
    tables: Array  # [hands]: 0 or 1, which is also A's team


_NO_HANDS = FinishedHands(np.zeros(0, STATE), np.zeros(0, np.int64), np.zeros(0, np.int64))


class Boards(NamedTuple):
    """The results of consecutive games or single hands. The arrays are `[boards, tables]`."""

    first: int  # the number of the first board
    whole_games: bool
    points: Array  # A's points minus B's
    hands: Array  # the number of hands played
    half_wins: Array  # 2 if A won the game, 1 if it is unfinished, and 0 if A lost
    every_hand: FinishedHands  # empty unless a watcher needs hands


class _TableResults(NamedTuple):
    """A batch of boards at one of the two tables."""

    points: Array  # [boards], as in `Boards`
    hands: Array
    half_wins: Array
    kept_rows: list[Array]  # with `keep_hands`, by hand number: the boards that played that hand
    kept_states: list[Array]  # by hand number: those boards' final STATE records


class _Table(NamedTuple):
    """Every agent that may sit at one of the two tables, ready to play."""

    agents: list[Agent | None]  # as a `Lineup` takes them
    indices: list[Array]  # by seat: the index in `agents` of each member of that seat's pool
    origins: dict[int, Agent]  # the match's agents, by the ids of their seated copies


@dataclass(frozen=True)
class Duplicate:
    """A match between two teams. `players` are A, B, A's partner and B's partner.

    Each board draws a member from each pool, who plays all that pool's seats at both tables.
    """

    players: Sequence[Player]
    rules: Rules
    seed: int
    whole_games: bool
    tables: int = TEAMS  # Self-play needs only one, as a second table would repeat the first.
    keep_hands: bool = False

    @property
    def agents(self) -> list[Agent]:
        """The players, with each pool's members in its place."""
        return [agent for player in self.players for agent in members_of(player)]

    def drawn_members(self, games: Array) -> Array:
        """`[games, players]`: the index among its members of whoever plays for each player."""
        drawn = np.zeros((len(games), len(self.players)), np.int64)
        for role, player in enumerate(self.players):
            if isinstance(player, LoadedPool):
                first_role = self.players.index(player)
                drawn[:, role] = _draw_members(player.cdf, self.seed, first_role, games)
        return drawn

    def play(
        self,
        boards: int,
        threads: int | None = None,
        batch_size: int | None = None,
        pauses: Sequence[int] = (),
    ) -> Generator[Boards, None, None]:
        """Yield boards 0 to `boards - 1` in order, in batches.

        `pauses` are increasing counts of boards. A batch ends at each of them, so that the caller
        can stop there whatever the batch size.
        """
        batch_threads, table_threads = self._threads(thread_count(threads))
        largest = batch_size or min(agent.tables_at_once for agent in self.agents)
        boards_per_thread = math.ceil(boards / batch_threads)
        batches = _batches([0, *pauses, boards], min(largest, boards_per_thread))
        with ExitStack() as stack:
            for agent in self.agents:
                stack.enter_context(agent.on_one_core())
            tables = [self._seat(stack, roles) for roles in SEATING[: self.tables]]
            # The tables have threads of their own, as other matches may be running too.
            executor = ThreadPoolExecutor(table_threads)
            stack.callback(executor.shutdown, wait=False)
            play_batch = partial(self._play_batch, tables, table_threads, executor)
            try:
                yield from map_in_threads(play_batch, batches, batch_threads)
            except AgentError as error:
                failure = AgentError(f"{error}\nmatch seed: {self.seed}")
                failure.seed = self.seed
                for table in tables:
                    failure.agent = table.origins.get(id(error.agent), failure.agent)
                raise failure from error.__cause__

    def _seat(self, stack: ExitStack, roles: Array) -> _Table:
        """Seat one table, until `stack` is closed. `roles` has the player of each seat."""
        by_seat = [members_of(self.players[role]) for role in roles]
        members = [member for seat in by_seat for member in seat]
        agents, indices = stack.enter_context(seat_agents(members))
        origins = {id(agents[i]): member for i, member in zip(indices, members, strict=True)}
        seat_starts = np.cumsum(list(map(len, by_seat)))[:-1]
        return _Table(agents, np.split(indices, seat_starts), origins)

    def _threads(self, cores: int) -> tuple[int, int]:
        """Return how many batches are played at once, and how many tables of each batch."""
        if all(agent.thread_safe for agent in self.agents):
            return cores, 1
        if all(agent.thread_safe or agent.isolated for agent in self.agents):
            # The tables share no process, so each process gets its requests in a fixed order.
            return 1, min(cores, self.tables)
        return 1, 1

    def _play_batch(
        self, tables: list[_Table], threads: int, executor: Executor, boards: slice
    ) -> Boards:
        """Play each table separately, so that no agent gets both teams' cards in one call."""
        games = np.arange(boards.start, boards.stop)

        def play_table(table: int) -> _TableResults:
            return self._play_table(table, tables[table], games)

        results = list(map_in_threads(play_table, range(self.tables), threads, executor))
        return Boards(
            first=boards.start,
            whole_games=self.whole_games,
            points=np.stack([result.points for result in results], 1),
            hands=np.stack([result.hands for result in results], 1),
            half_wins=np.stack([result.half_wins for result in results], 1),
            every_hand=_merge_kept_hands(results) if self.keep_hands else _NO_HANDS,
        )

    def _play_table(self, table: int, seated: _Table, games: Array) -> _TableResults:
        lineup = Lineup(seated.agents)
        seats = same_seats([indices[0] for indices in seated.indices], len(games))
        for seat, role in enumerate(SEATING[table]):
            if isinstance(self.players[role], LoadedPool):
                seats[:, seat] = seated.indices[seat][self.drawn_members(games)[:, role]]
        states = new_tables(self.seed, games, self.rules)
        points, hands, half_wins = np.zeros((3, len(games)), np.int64)
        results = _TableResults(points, hands, half_wins, [], [])
        active = np.ones(len(games), bool)
        while active.any():
            lineup.play(states, seats)
            _count_hand(states, active, table, points, hands, half_wins)
            if self.keep_hands:
                rows = np.flatnonzero(active)
                results.kept_rows.append(rows)
                results.kept_states.append(states.take(rows))
            if not self.whole_games:
                break
            active = deal_next_hands(states)
        return results


def _merge_kept_hands(results: list[_TableResults]) -> FinishedHands:
    """Merge the hands that the tables kept, in the order that `FinishedHands` describes."""
    rows = []
    tables = []
    packed_states = []
    for table, result in enumerate(results):
        for kept_rows, kept_states in zip(result.kept_rows, result.kept_states, strict=True):
            rows.append(kept_rows)
            tables.append(np.full(len(kept_rows), table))
            packed_states.append(kept_states.tobytes())
    # Joining bytes is many times faster than concatenating records.
    states = np.frombuffer(b"".join(packed_states), STATE)
    all_rows = np.concatenate(rows)
    order = np.argsort(all_rows, kind="stable")
    return FinishedHands(states.take(order), all_rows[order], np.concatenate(tables)[order])


def _batches(limits: list[int], size: int) -> Iterator[slice]:
    """Split the boards between consecutive `limits` into slices of at most `size`."""
    for start, stop in pairwise(limits):
        for part in slices(stop - start, size):
            yield slice(start + part.start, start + part.stop)


@entry_point
def _draw_members(cdf: Array, seed: int, role: int, games: Array) -> Array:
    key = fold_in(fold_in(seed, _POOL_STREAM), role)
    drawn = np.empty(len(games), np.int64)
    for row, game in enumerate(games):
        drawn[row] = sample_member(cdf, uniform(key, game))
    return drawn


@entry_point
def _count_hand(
    states: Array, active: Array, team: int, points: Array, hands: Array, half_wins: Array
) -> None:
    """Add the hand that has just ended at each board to the results of `team`."""
    for board in range(len(states)):
        view = states[board].current
        if active[board] and view.phase == OVER:
            points[board] += engine.net_points(view, team)
            hands[board] += 1
            winner = engine.winner(view)
            if winner == NONE:
                half_wins[board] = UNFINISHED
            else:
                half_wins[board] = WON if winner == team else LOST
