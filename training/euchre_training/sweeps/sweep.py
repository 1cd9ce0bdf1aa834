"""Training each variant under several seeds, and rating all the runs on common deals."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from statistics import fmean

from euchre_agents.specs import AgentLike, make, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.errors import whole_number
from euchre_evaluation.matches.match import ProgressCallback, board_count
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.result_cache import ResultCache
from euchre_training.config import TrainConfig
from euchre_training.runs.files import snapshots_in
from euchre_training.sweeps.jobs import finish_all
from euchre_training.sweeps.plan import MAX_RUNS, Planned, Variants, claimed, plan, shared_config
from euchre_training.sweeps.results import Ratings, Sweep, Variant, curve_of, point_of

DEFAULT_SEEDS, DEFAULT_POINTS, DEFAULT_RATING_HANDS = 3, 5, 100_000
RATINGS_FILE = "ratings.json"
_TRAINING_SHARE = 0.9  # of the progress bar


def sweep(
    out: str | Path,
    variants: Variants,
    config: TrainConfig | None = None,
    *,
    seeds: int = DEFAULT_SEEDS,
    points: int = DEFAULT_POINTS,
    against: AgentLike = "heuristic",
    partner: AgentLike | None = None,
    rating_hands: int = DEFAULT_RATING_HANDS,
    seed: int | None = None,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Sweep:
    """Train `config` with each of `variants` under `seeds` seeds, a run on each core.

    `variants` is a list of changes to `config`, or the values of each setting for a grid. Each run
    is rated at about so many `points`, all on the deals of `seed`. Called again on the same `out`,
    it does only what is missing.
    """
    out, shared = Path(out), shared_config(config or TrainConfig(), points)
    training_seeds = range(shared.seed, shared.seed + whole_number("seeds", seeds, 2, MAX_RUNS))
    planned, processes = plan(out, shared, variants, training_seeds), thread_count(threads)
    board_count(None, rating_hands)
    specs = [against] if partner is None else [against, partner]
    tell = progress or (lambda _: None)
    with open_agents(*specs) as company, claimed(out, shared):
        opponent, ally = company[0], None if partner is None else company[1]
        ledger = ResultCache(out / RATINGS_FILE, None, rating_hands, seed, shared.rules)
        jobs = [
            job for same_seed in zip(*(p.jobs for p in planned), strict=True) for job in same_seed
        ]
        finish_all(jobs, processes, lambda share: tell(_TRAINING_SHARE * share))
        rated, total = count(1), sum(1 + len(_reached_by_all(variant)) for variant in planned)

        def rate(paths: Iterable[Path]) -> Ratings:
            ratings = [ledger.play(make(path), opponent, ally, processes) for path in paths]
            tell(_TRAINING_SHARE + (1 - _TRAINING_SHARE) * next(rated) / total)
            return ratings

        return Sweep(
            rules=shared.rules,
            seed=ledger.seed,
            agents=identities(dict(zip(("against", "partner"), company, strict=False))),
            training_seeds=list(training_seeds),
            rating_hands=rating_hands,
            variants=_compared(planned, rate),
        )


def _compared(planned: list[Planned], rate: Callable[[Iterable[Path]], Ratings]) -> list[Variant]:
    curves = [
        {hands: rate(paths) for hands, paths in _reached_by_all(variant).items()}
        for variant in planned
    ]
    finals = [rate(job.folder for job in variant.jobs) for variant in planned]
    return [
        Variant(
            variant.name,
            variant.settings,
            [str(job.folder) for job in variant.jobs],
            curve_of(curve, curves[0]),
            point_of(
                round(fmean(j.last_report()["hands"] for j in variant.jobs)), final, finals[0]
            ),
        )
        for variant, curve, final in zip(planned, curves, finals, strict=True)
    ]


def _reached_by_all(variant: Planned) -> dict[int, list[Path]]:
    kept = [snapshots_in(job.folder) for job in variant.jobs]
    common = (hands for hands in kept[0] if all(hands in paths for paths in kept))
    return {hands: [paths[hands] for paths in kept] for hands in common}
