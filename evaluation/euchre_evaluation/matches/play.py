"""Playing a match into its tally. Every rating goes through here."""

from collections.abc import Sequence
from contextlib import closing

from euchre_agents.agent import MAX_BATCH_SIZE
from euchre_env.errors import whole_number
from euchre_evaluation.matches.boards import Watcher
from euchre_evaluation.matches.duplicate import play_batches
from euchre_evaluation.matches.match import Match
from euchre_evaluation.matches.stopping import FULL_SIZE, StoppingRule
from euchre_evaluation.matches.tally import Tally, Totals
from euchre_evaluation.progress import ProgressCallback, sub_progress


def play(
    match: Match,
    watchers: Sequence[Watcher] = (),
    stopping: StoppingRule = FULL_SIZE,
    *,
    threads: int | None = None,
    batch_size: int | None = None,
    progress: ProgressCallback | None = None,
) -> Tally:
    """Play `match` until `stopping` ends it, and show each batch of boards to the `watchers`.

    No board's outcome depends on `threads` or `batch_size`.
    """
    totals = Totals(match)
    watchers = [totals, *watchers]
    if batch_size is None:
        batch_size = _largest_batch(match, watchers)
    batches = play_batches(
        match,
        whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE),
        threads,
        pauses=stopping.pauses(match.size.boards),
        keep_hands=any(watcher.needs_hands for watcher in watchers),
    )
    with closing(batches):
        for boards in batches:
            for watcher in watchers:
                watcher.see(boards)
            if progress:
                progress(min(stopping.fraction_done(totals), 1))
            if stopping.is_met(totals):
                break
    return totals.tally(stopping.stopped_by(totals))


def play_all(
    matches: Sequence[Match], threads: int | None = None, progress: ProgressCallback | None = None
) -> list[Tally]:
    """Play `matches` one after another, each to its full size."""
    return [
        play(match, threads=threads, progress=sub_progress(progress, number, len(matches)))
        for number, match in enumerate(matches)
    ]


def _largest_batch(match: Match, watchers: Sequence[Watcher]) -> int:
    for_agents = min(agent.tables_at_once for agent in match.agents)
    for_watchers = min(watcher.boards_at_once for watcher in watchers)
    return min(for_agents, for_watchers)
