"""Playing a tournament's matches, several at a time where that is needed to use every core."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

from euchre_agents.agent import Agent, AgentError
from euchre_evaluation.matches.match import Match
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.store import MatchStore
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.progress import ProgressCallback, sub_progress
from euchre_evaluation.tournaments.entrants import Entrants
from euchre_evaluation.tournaments.pairings import Pairing


class Outcome(NamedTuple):
    tally: Tally
    reused: bool  # The tally comes from an earlier command, through the store.


class _AbandonedError(Exception):
    """Ends a match whose result is no longer wanted."""


class Schedule:
    """Plays the pairings that `store` lacks, and disqualifies an entrant that fails."""

    def __init__(
        self,
        entrants: Entrants,
        opponents: Sequence[Agent],
        store: MatchStore,
        cores: int,
        progress: ProgressCallback | None,
    ) -> None:
        self._entrants = entrants
        self._opponents = opponents
        self._store = store
        self._cores = cores
        self._progress = progress or (lambda _: None)
        self._agents = [*entrants.agents.values(), *opponents]
        self._stopped = threading.Event()
        self._results: dict[Pairing, Outcome] = {}
        self._waiting: deque[Pairing] = deque()
        self._total = 0

    def play(self, pairings: Sequence[Pairing]) -> dict[Pairing, Outcome]:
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
            progress = sub_progress(self._progress, done, self._total)
            self._finish(pairing, _try_to_play(pairing.match, self._cores, progress))

    def _play_side_by_side(self) -> None:
        executor = ThreadPoolExecutor(self._cores, thread_name_prefix="tournament")
        running: dict[Future[Tally | AgentError], Pairing] = {}

        def finish_one() -> None:
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                self._finish(running.pop(future), future.result())
            self._progress(1 - (len(self._waiting) + len(running)) / self._total)

        try:
            for pairing in self._unplayed():
                unfinished = 1 + len(running) + len(self._waiting)
                threads = max(1, self._cores // unfinished)
                job = partial(_try_to_play, pairing.match, threads, self._abandon_if_stopped)
                running[executor.submit(job)] = pairing
                if len(running) == self._cores:
                    finish_one()
            while running:
                finish_one()
        finally:
            self._stopped.set()
            executor.shutdown(wait=False)

    def _unplayed(self) -> Iterator[Pairing]:
        """Yield the pairings that still count and that the store has no tally for."""
        while self._waiting:
            pairing = self._waiting.popleft()
            if not self._counts(pairing):
                continue
            if stored := self._store.find(pairing.match):
                self._results[pairing] = Outcome(stored, reused=True)
            else:
                yield pairing

    def _finish(self, pairing: Pairing, outcome: Tally | AgentError) -> None:
        if isinstance(outcome, Tally):
            self._store.add(pairing.match, outcome)
            self._results[pairing] = Outcome(outcome, reused=False)
            return
        # A fault that is not an entrant's stops the tournament.
        if outcome.agent is None or outcome.agent in self._opponents:
            raise outcome
        for name in pairing.entrants:
            if self._entrants.agents.get(name) is outcome.agent:
                self._entrants.disqualify(name, outcome)

    def _counts(self, pairing: Pairing) -> bool:
        return all(name in self._entrants.agents for name in pairing.entrants)

    def _abandon_if_stopped(self, _: float) -> None:
        if self._stopped.is_set():
            raise _AbandonedError


def _try_to_play(
    match: Match, threads: int, progress: ProgressCallback | None
) -> Tally | AgentError:
    try:
        return play(match, threads=threads, progress=progress)
    except AgentError as error:
        return error
