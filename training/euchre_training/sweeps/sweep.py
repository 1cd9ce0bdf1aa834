"""Running a sweep: training each variant under several seeds, and rating the runs."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from euchre_agents.specs import AgentLike, make, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import whole_number
from euchre_evaluation.matches.match import ProgressCallback, board_count
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.result_cache import open_result_cache
from euchre_training.config import TrainConfig
from euchre_training.runs.files import snapshots_in
from euchre_training.sweeps.folder import claim_folder
from euchre_training.sweeps.jobs import finish_all
from euchre_training.sweeps.plan import (
    MAX_RUNS,
    PlannedVariant,
    Variants,
    plan_variants,
    shared_config,
)
from euchre_training.sweeps.results import Ratings, Sweep, Variant, curve_point

DEFAULT_SEEDS = 3
DEFAULT_POINTS = 5
DEFAULT_RATING_HANDS = 100_000
RATINGS_FILE = "ratings.json"
_TRAINING_FRACTION = 0.9  # Training takes this much of the progress bar, and rating the rest.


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
    """Train `config` with each of `variants` under `seeds` seeds, with one run on each core.

    `variants` is a list of changes to `config`, or the values of each setting for a grid. Each run
    is rated at about `points` points of its learning curve, always on the deals of `seed`. Called
    again on the same `out`, it does only what is missing. It refuses if a shared setting has
    changed, or a file that the settings name.
    """
    out = Path(out)
    shared = shared_config(config or TrainConfig(), points)
    seeds = whole_number("seeds", seeds, 2, MAX_RUNS)
    training_seeds = range(shared.seed, shared.seed + seeds)
    planned = plan_variants(out, shared, variants, training_seeds)
    cores = thread_count(threads)
    # Bad arguments are refused before the folder is made.
    board_count(None, rating_hands, hands_name="--eval-hands (rating_hands)")
    seed_or_random(seed)
    report_progress = progress or (lambda _: None)

    specs = {"against": against}
    if partner is not None:
        specs["partner"] = partner
    with ExitStack() as stack:
        players = stack.enter_context(open_agents(*specs.values()))
        agents = dict(zip(specs, players, strict=True))
        stack.enter_context(claim_folder(out, shared, planned))
        cache = stack.enter_context(
            open_result_cache(
                out / RATINGS_FILE,
                games=None,
                hands=rating_hands,
                seed=seed,
                rules=shared.rules,
                hands_option="--eval-hands",
                alternative="delete that file to rate all runs again without training them again",
            )
        )

        # Seeds come outermost, so that an interrupted sweep has advanced all variants evenly.
        jobs = [variant.jobs[number] for number in range(seeds) for variant in planned]
        finish_all(jobs, cores, lambda fraction: report_progress(_TRAINING_FRACTION * fraction))

        total_points = sum(len(_common_snapshots(variant)) + 1 for variant in planned)
        rated_points = 0

        def rate(paths: Iterable[Path]) -> Ratings:
            nonlocal rated_points
            ratings = [
                cache.play(make(path), agents["against"], agents.get("partner"), threads=cores)
                for path in paths
            ]
            rated_points += 1
            fraction = rated_points / total_points
            report_progress(_TRAINING_FRACTION + (1 - _TRAINING_FRACTION) * fraction)
            return ratings

        return Sweep(
            rules=shared.rules,
            seed=cache.seed,
            agents=identities(agents),
            training_seeds=list(training_seeds),
            rating_hands=rating_hands,
            variants=_compare_variants(planned, rate),
        )


def _compare_variants(
    planned: list[PlannedVariant], rate: Callable[[Iterable[Path]], Ratings]
) -> list[Variant]:
    """Rate every variant's snapshots and finished runs, and compare them with the first's."""
    variants: list[Variant] = []
    baseline_curve: dict[int, Ratings] = {}
    baseline_final = None
    for variant in planned:
        curve = {hands: rate(paths) for hands, paths in _common_snapshots(variant).items()}
        final = rate(job.folder for job in variant.jobs)
        final_hands = round(fmean(job.last_report()["hands"] for job in variant.jobs))
        curve_points = [
            curve_point(hands, ratings, baseline_curve.get(hands))
            for hands, ratings in curve.items()
        ]
        variants.append(
            Variant(
                name=variant.name,
                settings=variant.settings,
                runs=[str(job.folder) for job in variant.jobs],
                curve=curve_points,
                final=curve_point(final_hands, final, baseline_final),
            )
        )
        if variant is planned[0]:
            baseline_curve = curve
            baseline_final = final
    return variants


def _common_snapshots(variant: PlannedVariant) -> dict[int, list[Path]]:
    """Return the runs' snapshots by hands of training, at the counts that all of them reached."""
    snapshots_by_run = [snapshots_in(job.folder) for job in variant.jobs]
    common = {}
    for hands in snapshots_by_run[0]:
        if all(hands in snapshots for snapshots in snapshots_by_run):
            common[hands] = [snapshots[hands] for snapshots in snapshots_by_run]
    return common
