"""Duplicate play: each board is played at two tables, with the teams' seats swapped.

A board is one game or one single hand. Each side holds the other's cards at the second table, so
most of the luck of the deal cancels. This is the method of common random numbers.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, AgentError
from euchre_agents.pool import LoadedPool, members_of
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.rollout.seating import seat_agents
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray, blank_states, states_in
from euchre_env.core.state import NONE, OVER, Array
from euchre_env.core.state_arrays import deal_next_hands, new_tables
from euchre_evaluation.matches.boards import LOST, UNFINISHED, WON, Boards, FinishedHands
from euchre_evaluation.matches.match import SEATING, Match

_NO_HANDS = FinishedHands(blank_states(0), np.zeros(0, np.int64), np.zeros(0, np.int64))


class _Table(NamedTuple):
    """Every agent that may sit at one of the two tables, ready to play."""

    number: int  # 0 or 1, which is also A's team
    agents: list[Agent | None]  # as a `Lineup` takes them
    indices: list[Array]  # by seat: the index in `agents` of each member of that seat's pool
    origins: dict[int, Agent]  # the match's agents, by the ids of their seated copies


class _TableResults(NamedTuple):
    """A batch of boards at one of the two tables."""

    points: Array  # [boards], as in `Boards`
    hands: Array
    half_wins: Array
    kept_rows: list[Array]  # with `keep_hands`, by hand number: the boards that played that hand
    kept_states: list[StateArray]  # by hand number: those boards' final states


def play_batches(
    match: Match,
    batch_size: int,
    threads: int | None = None,
    *,
    pauses: Sequence[int] = (),
    keep_hands: bool = False,
) -> Generator[Boards, None, None]:
    """Yield the match's boards in order, in batches of at most `batch_size`.

    `pauses` are increasing counts of boards. A batch ends at each of them, so that the caller
    can stop there whatever the batch size.
    """
    batch_threads, table_threads = _threads(match, thread_count(threads))
    boards_per_thread = math.ceil(match.size.boards / batch_threads)
    batches = _batches([0, *pauses, match.size.boards], min(batch_size, boards_per_thread))
    with ExitStack() as stack:
        for agent in match.agents:
            stack.enter_context(agent.on_one_core())
        tables = [_seat(stack, match, number) for number in range(match.size.tables)]
        # The tables have threads of their own, as other matches may be running too.
        executor = ThreadPoolExecutor(table_threads)
        stack.callback(executor.shutdown, wait=False)

        def play_batch(batch: slice) -> Boards:
            """Play each table separately, so that no agent gets both teams' cards in one call."""
            numbers = np.arange(batch.start, batch.stop)

            def play_table(table: _Table) -> _TableResults:
                return _play_table(match, table, numbers, keep_hands)

            results = list(map_in_threads(play_table, tables, table_threads, executor))
            return Boards(
                first=batch.start,
                whole_games=match.size.whole_games,
                points=np.stack([result.points for result in results], 1),
                hands=np.stack([result.hands for result in results], 1),
                half_wins=np.stack([result.half_wins for result in results], 1),
                every_hand=_merge_kept_hands(results) if keep_hands else _NO_HANDS,
            )

        try:
            yield from map_in_threads(play_batch, batches, batch_threads)
        except AgentError as error:
            failure = AgentError(f"{error}\nmatch seed: {match.seed}")
            failure.seed = match.seed
            for table in tables:
                failure.agent = table.origins.get(id(error.agent), failure.agent)
            raise failure from error.__cause__


def _threads(match: Match, cores: int) -> tuple[int, int]:
    """Return how many batches are played at once, and how many tables of each batch."""
    if all(agent.thread_safe for agent in match.agents):
        return cores, 1
    if all(agent.thread_safe or agent.isolated for agent in match.agents):
        # The tables share no process, so each process gets its requests in a fixed order.
        return 1, min(cores, match.size.tables)
    return 1, 1


def _seat(stack: ExitStack, match: Match, number: int) -> _Table:
    """Seat one table, until `stack` is closed."""
    by_seat = [members_of(match.players[role]) for role in SEATING[number]]
    members = [member for seat in by_seat for member in seat]
    agents, indices = stack.enter_context(seat_agents(members))
    origins = {id(agents[i]): member for i, member in zip(indices, members, strict=True)}
    seat_starts = np.cumsum(list(map(len, by_seat)))[:-1]
    return _Table(number, agents, np.split(indices, seat_starts), origins)


def _play_table(match: Match, table: _Table, boards: Array, keep_hands: bool) -> _TableResults:
    lineup = Lineup(table.agents)
    seats = same_seats([indices[0] for indices in table.indices], len(boards))
    for seat, role in enumerate(SEATING[table.number]):
        if isinstance(match.players[role], LoadedPool):
            seats[:, seat] = table.indices[seat][match.drawn_members(boards)[:, role]]
    states = new_tables(match.seed, boards, match.rules)
    points, hands, half_wins = np.zeros((3, len(boards)), np.int64)
    results = _TableResults(points, hands, half_wins, [], [])
    active = np.ones(len(boards), bool)
    lineup.start_games(active)
    while active.any():
        lineup.play(states, seats)
        _count_hand(states, active, table.number, points, hands, half_wins)
        if keep_hands:
            rows = np.flatnonzero(active)
            results.kept_rows.append(rows)
            results.kept_states.append(states.take(rows))
        if not match.size.whole_games:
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
    states = states_in(b"".join(packed_states))
    all_rows = np.concatenate(rows)
    order = np.argsort(all_rows, kind="stable")
    return FinishedHands(states.take(order), all_rows[order], np.concatenate(tables)[order])


def _batches(limits: list[int], size: int) -> Iterator[slice]:
    """Split the boards between consecutive `limits` into slices of at most `size`."""
    for start, stop in pairwise(limits):
        for part in slices(stop - start, size):
            yield slice(start + part.start, start + part.stop)


@entry_point
def _count_hand(
    states: StateArray, active: Array, team: int, points: Array, hands: Array, half_wins: Array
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
