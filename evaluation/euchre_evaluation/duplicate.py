"""Playing each deal at two tables, with the partnerships swapped."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, AgentError
from euchre_agents.lineup import Lineup
from euchre_env import engine
from euchre_env.jit import entry_point
from euchre_env.rules import Rules
from euchre_env.state import NONE, OVER, STATE, TEAMS, Array
from euchre_env.tables import deal_next_hands, new_tables
from euchre_env.threads import map_in_threads, slices, thread_count

A, B, PARTNER_A, PARTNER_B = range(4)
# By table and seat. A's team has the table's number, and each player gets its rival's cards.
SEATING = np.array([[A, B, PARTNER_A, PARTNER_B], [B, A, PARTNER_B, PARTNER_A]])
LOST, UNFINISHED, WON = range(3)  # in half wins


class FinishedHands(NamedTuple):
    """Hands in the order of their deal, table and number."""

    states: Array  # STATE [hands]
    rows: Array  # [hands]: the row of `Deals` that each belongs to
    tables: Array  # [hands]: 0 or 1, which is also A's team


class Deals(NamedTuple):
    """The results of consecutive deals (games, or single hands), as `[deals, tables]`."""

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
        self, deals: int, threads: int | None = None, batch_size: int | None = None
    ) -> Iterator[Deals]:
        """Deals 0 to `deals - 1`, in order, a batch at a time."""
        workers = thread_count(threads)
        if not all(player.thread_safe for player in self.players):
            workers = 1
        tables = batch_size or min(player.batch_size for player in self.players)
        size = max(1, min(tables // self.tables, -(-deals // workers)))
        with ExitStack() as stack:
            for player in self.players:
                stack.enter_context(player.on_one_core())
            try:
                yield from map_in_threads(self._play_batch, slices(deals, size), workers)
            except AgentError as error:
                raise AgentError(f"{error}\nmatch seed: {self.seed}") from error.__cause__

    def _play_batch(self, deals: slice) -> Deals:
        count = deals.stop - deals.start
        agents = list({id(player): player for player in self.players}.values())
        lineup = Lineup(agents)
        places = np.array([agents.index(player) for player in self.players], np.int8)
        seats = np.tile(places[SEATING[: self.tables]], (count, 1))
        games = np.arange(deals.start, deals.stop).repeat(self.tables)
        states = new_tables(self.seed, games, self.rules)
        results = np.zeros((3, len(states)), np.int64)
        going_on = np.ones(len(states), bool)
        kept = [(games[:0], states[:0])]
        while going_on.any():
            lineup.play(states, seats)
            _count_hand(states, going_on, self.tables, *results)
            if self.keep_hands:
                kept.append((np.flatnonzero(going_on), states.compress(going_on)))
            if not self.whole_games:
                break
            going_on = deal_next_hands(states)
        points, hands, half_wins = results.reshape(-1, count, self.tables)
        return Deals(deals.start, self.whole_games, points, hands, half_wins, self._in_order(kept))

    def _in_order(self, kept: list[tuple[Array, Array]]) -> FinishedHands:
        tables = np.concatenate([tables for tables, _ in kept])
        order = np.argsort(tables, kind="stable")
        states = np.frombuffer(b"".join(states.tobytes() for _, states in kept), STATE)
        return FinishedHands(states.take(order), *np.divmod(tables[order], self.tables))


@entry_point
def _count_hand(
    states: Array, going_on: Array, tables: int, points: Array, hands: Array, half_wins: Array
) -> None:
    for table in range(len(states)):
        view, team = states[table].current, table % tables
        if going_on[table] and view.phase == OVER:
            points[table] += engine.net_points(view, team)
            hands[table] += 1
            winner = engine.winner(view)
            half_wins[table] = UNFINISHED if winner == NONE else WON if winner == team else LOST
