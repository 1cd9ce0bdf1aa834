"""Running a sweep: training each variant under several seeds, and rating the runs."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from euchre_agents.specs import AgentLike, make, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import whole_number
from euchre_evaluation.matches.match import ProgressCallback, board_count
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.result_cache import open_result_cache
from euchre_training.config import TrainConfig
from euchre_training.sweeps.folder import claim_folder, stored_settings
from euchre_training.sweeps.jobs import finish_all
from euchre_training.sweeps.plan import (
    MAX_RUNS,
    PlannedVariant,
    Variants,
    list_variants,
    plan_variants,
)
from euchre_training.sweeps.results import HeldEqual, Ratings, Sweep, Variant, curve_point
from euchre_training.sweeps.settings import shared_settings
from euchre_training.sweeps.stages import Stages, common_stages

DEFAULT_SEEDS = 3
DEFAULT_POINTS = 5
DEFAULT_RATING_HANDS = 100_000
RATINGS_FILE = "ratings.json"
_TRAINING_FRACTION = 0.9  # Training takes this much of the progress bar, and rating the rest.


def sweep(
    out: str | Path,
    variants: Variants,
    config: TrainConfig | Mapping[str, Any] | None = None,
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

    `variants` is a list of changes to `config`, or the values of each setting for a grid. `config`
    may be a dict, which can hold the settings of several algorithms. Its `minutes` are CPU time.
    Each run is rated at about `points` points of its learning curve, always on the deals of `seed`.
    Called again on the same `out`, it does only what is missing. It refuses if a shared setting has
    changed, or a file that the settings name.
    """
    out = Path(out)
    seeds = whole_number("seeds", seeds, 2, MAX_RUNS)
    changes = list_variants(variants, seeds)
    shared = shared_settings(config or {}, changes, points, stored_settings(out))
    rules = shared.trainer.rules
    training_seeds = range(shared.trainer.seed, shared.trainer.seed + seeds)
    planned = plan_variants(out, shared, changes, training_seeds)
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
                rules=rules,
                hands_option="--eval-hands",
                alternative="delete that file to rate all runs again without training them again",
            )
        )

        # Seeds come outermost, so that an interrupted sweep has advanced all variants evenly.
        jobs = [variant.jobs[number] for number in range(seeds) for variant in planned]
        finish_all(jobs, cores, lambda fraction: report_progress(_TRAINING_FRACTION * fraction))

        stages = {variant.name: common_stages(variant.jobs) for variant in planned}
        total_points = sum(len(reached.snapshots) + 1 for reached in stages.values())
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
            rules=rules,
            seed=cache.seed,
            agents=identities(agents),
            training_seeds=list(training_seeds),
            rating_hands=rating_hands,
            held_equal=_held_equal(planned),
            variants=_compare_variants(planned, stages, rate),
        )


def _held_equal(planned: list[PlannedVariant]) -> HeldEqual:
    for variant in planned:
        config = variant.config
        if config.clock == "wall" or config.hands or config.keep_every:
            return "hands"
    return "cpu_seconds"


def _compare_variants(
    planned: list[PlannedVariant],
    stages: dict[str, Stages],
    rate: Callable[[Iterable[Path]], Ratings],
) -> list[Variant]:
    """Rate every variant's snapshots and finished runs, and compare them with the first's."""
    variants: list[Variant] = []
    baseline_curve: dict[float, Ratings] = {}
    baseline_final = None
    for variant in planned:
        snapshots, final = stages[variant.name]
        curve = {position: rate(stage.paths) for position, stage in snapshots.items()}
        final_ratings = rate(final.paths)
        curve_points = [
            curve_point(
                stage.hands, stage.cpu_seconds, curve[position], baseline_curve.get(position)
            )
            for position, stage in snapshots.items()
        ]
        variants.append(
            Variant(
                name=variant.name,
                settings=variant.settings,
                runs=[str(job.folder) for job in variant.jobs],
                curve=curve_points,
                final=curve_point(final.hands, final.cpu_seconds, final_ratings, baseline_final),
            )
        )
        if variant is planned[0]:
            baseline_curve = curve
            baseline_final = final_ratings
    return variants
