"""Playing a tournament's matches, several at a time where that is needed to use every core."""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from euchre_agents.agent import Agent, AgentError
from euchre_evaluation.matches.match import ProgressCallback
from euchre_evaluation.matches.paired import BlockedMatch
from euchre_evaluation.matches.result_cache import CachedMatch, Players, ResultCache, cache_key
from euchre_evaluation.tournaments.entrants import Entrants


@dataclass(frozen=True, eq=False)
class Pairing:
    """A match that is to be played: `a` and `partner` against `b` in both other seats."""

    a: str
    b: str
    partner: str
    entrants: tuple[str, ...]  # those of the three names that are not a fixed opponent's
    players: Players


class _AbandonedError(Exception):
    """Ends a match whose result is no longer wanted."""


class Schedule:
    """Plays pairings through `cache`. An entrant that fails is disqualified, and the rest go on."""

    def __init__(
        self,
        entrants: Entrants,
        opponents: Sequence[Agent],
        cache: ResultCache,
        cores: int,
        progress: ProgressCallback | None,
    ) -> None:
        self._entrants = entrants
        self._opponents = opponents
        self._cache = cache
        self._cores = cores
        self._progress = progress or (lambda _: None)
        self._agents = [*entrants.agents.values(), *opponents]
        self._ambiguous_keys = _ambiguous_keys(self._agents)
        self._stopped = threading.Event()
        self._results: dict[Pairing, CachedMatch] = {}
        self._waiting: deque[Pairing] = deque()
        self._total = 0

    def play(self, pairings: Sequence[Pairing]) -> dict[Pairing, CachedMatch]:
        """Return the results in the order of `pairings`, without those of disqualified agents."""
        self._waiting.extend(pairings)
        self._total = len(pairings)
        # One match gives an agent in another process only one core for each of its two tables.
        in_processes = any(agent.isolated for agent in self._agents)
        can_overlap = all(agent.thread_safe or agent.isolated for agent in self._agents)
        if in_processes and can_overlap and self._cores > 1:
            self._play_side_by_side()
        else:
            self._play_in_turn()
        return {pairing: self._results[pairing] for pairing in pairings if self._counts(pairing)}

    def _play_in_turn(self) -> None:
        for pairing in self._unplayed():
            done = self._total - len(self._waiting) - 1

            def report(fraction: float, done: int = done) -> None:
                self._progress((done + fraction) / self._total)

            self._finish(pairing, self._evaluate(pairing, self._cores, report))

    def _play_side_by_side(self) -> None:
        executor = ThreadPoolExecutor(self._cores, thread_name_prefix="tournament")
        running: dict[Future[BlockedMatch | AgentError], Pairing] = {}

        def finish_one() -> None:
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                self._finish(running.pop(future), future.result())
            self._progress(1 - (len(self._waiting) + len(running)) / self._total)

        try:
            for pairing in self._unplayed():
                unfinished = 1 + len(running) + len(self._waiting)
                threads = max(1, self._cores // unfinished)
                job = partial(self._evaluate, pairing, threads, self._abandon_if_stopped)
                running[executor.submit(job)] = pairing
                if len(running) == self._cores:
                    finish_one()
            while running:
                finish_one()
        finally:
            self._stopped.set()
            executor.shutdown(wait=False)

    def _unplayed(self) -> Iterator[Pairing]:
        """Yield the pairings that still count and that the cache has no result for."""
        while self._waiting:
            pairing = self._waiting.popleft()
            if not self._counts(pairing):
                continue
            if self._is_reusable(pairing) and (known := self._cache.look_up(pairing.players)):
                self._results[pairing] = known
            else:
                yield pairing

    def _evaluate(
        self, pairing: Pairing, threads: int, progress: ProgressCallback
    ) -> BlockedMatch | AgentError:
        try:
            return self._cache.evaluate(pairing.players, threads, progress)
        except AgentError as error:
            return error

    def _finish(self, pairing: Pairing, outcome: BlockedMatch | AgentError) -> None:
        if isinstance(outcome, BlockedMatch):
            self._cache.keep(pairing.players, outcome, self._is_reusable(pairing))
            self._results[pairing] = CachedMatch(outcome, reused=False)
            return
        # A fault that is not an entrant's stops the tournament.
        if outcome.agent is None or outcome.agent in self._opponents:
            raise outcome
        for name in pairing.entrants:
            if self._entrants.agents.get(name) is outcome.agent:
                self._entrants.disqualify(name, outcome)

    def _counts(self, pairing: Pairing) -> bool:
        return all(name in self._entrants.agents for name in pairing.entrants)

    def _is_reusable(self, pairing: Pairing) -> bool:
        return self._ambiguous_keys.isdisjoint(map(cache_key, pairing.players.by_role().values()))

    def _abandon_if_stopped(self, _: float) -> None:
        if self._stopped.is_set():
            raise _AbandonedError


def _ambiguous_keys(players: Sequence[Agent]) -> set[str | None]:
    """Return the keys of different players that have the same name and declared fingerprint."""
    declaring = {id(player): player for player in players if player.declares_fingerprint}
    key_counts = Counter(map(cache_key, declaring.values()))
    return {key for key, count in key_counts.items() if count > 1}
