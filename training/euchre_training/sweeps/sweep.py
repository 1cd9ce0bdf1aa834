"""Running a sweep: training each variant under several seeds, and rating the runs."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from euchre_agents.specs import AgentLike, open_agents, path_spec
from euchre_env._support.outputs import write_all
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import whole_number
from euchre_evaluation.matches.match import Size
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.store import open_store
from euchre_evaluation.progress import ProgressCallback
from euchre_training.config import TrainConfig
from euchre_training.sweeps.folder import claim_folder, stored_settings
from euchre_training.sweeps.plan import (
    MAX_RUNS,
    PlannedVariant,
    Variants,
    list_variants,
    plan_variants,
)
from euchre_training.sweeps.ratings import RatingPlan, rate_networks
from euchre_training.sweeps.results import (
    CurvePoint,
    HeldEqual,
    Rating,
    Sweep,
    Variant,
    curve_point,
)
from euchre_training.sweeps.settings import shared_settings
from euchre_training.sweeps.stages import Stage, Stages, common_stages
from euchre_training.sweeps.training import PlannedRun, finish_runs, trust_named_code
from euchre_training.sweeps.workers import Workers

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
    against: AgentLike = "builtin:heuristic",
    partner: AgentLike | None = None,
    rating_hands: int = DEFAULT_RATING_HANDS,
    seed: int | None = None,
    threads: int | None = None,
    assume_unchanged: bool = False,
    progress: ProgressCallback | None = None,
) -> Sweep:
    """Train `config` with each of `variants` under `seeds` seeds, with one run on each core.

    `variants` is a list of changes to `config`, or the values of each setting for a grid. `seed`,
    `threads`, `clock`, `keep_count` and `keep_every` cannot be varied. There must be at least two
    `seeds`, and they count up from that of `config`.

    Each variant starts from the defaults of its own algorithm. `config` may be a dict, which can
    hold the settings of several algorithms: each goes to every algorithm that has it, and it is an
    error if none has. A varied setting must exist in the algorithm of each variant. To vary
    different ones, pass a list such as `[{}, {"algorithm": "ppo", "clip": 0.1}]`. Every algorithm
    is loaded, and its settings are checked, before any run starts.

    Each run is rated at about `points` points of its learning curve, at its `play_temperature`, and
    always on the deals of `seed`. Its partner is itself unless you give one.

    `minutes` are the CPU time of the run's own process. Time on a GPU is not counted, nor is that
    of a co-player or teacher that is your own code or program. Compare such variants by `hands`.
    """
    out = Path(out)
    seeds = whole_number("seeds", seeds, 2, MAX_RUNS)
    changes = list_variants(variants, seeds)
    shared = shared_settings(config or {}, changes, points, stored_settings(out))
    rules = shared.trainer.rules
    training_seeds = range(shared.trainer.seed, shared.trainer.seed + seeds)
    planned = plan_variants(out, shared, changes, training_seeds)
    workers = Workers(out, threads)
    # Bad arguments are refused before the folder is made.
    size = Size.hands(rating_hands, name="--eval-hands (rating_hands)")
    seed_or_random(seed)
    report_progress = progress or (lambda _: None)

    def report_training(fraction: float) -> None:
        report_progress(_TRAINING_FRACTION * fraction)

    def report_rating(fraction: float) -> None:
        report_progress(_TRAINING_FRACTION + (1 - _TRAINING_FRACTION) * fraction)

    specs = {"against": against}
    if partner is not None:
        specs["partner"] = partner
    with ExitStack() as stack:
        players = stack.enter_context(open_agents(*specs.values()))
        stack.enter_context(claim_folder(out, shared, planned, assume_unchanged))
        store = stack.enter_context(
            open_store(
                out / RATINGS_FILE,
                size,
                seed,
                rules,
                assume_unchanged=assume_unchanged,
                size_option="--eval-hands",
                alternative="delete that file to rate all runs again without training them again",
            )
        )
        for variant in planned:
            trust_named_code(variant.config)

        # Seeds come outermost, so that an interrupted sweep has advanced all variants evenly.
        runs = [variant.runs[number] for number in range(seeds) for variant in planned]
        finish_runs(runs, workers, assume_unchanged, report_training)

        stages = [common_stages(variant.runs) for variant in planned]
        networks: list[tuple[PlannedRun, Sequence[Path]]] = []
        for variant, reached in zip(planned, stages, strict=True):
            networks += zip(variant.runs, reached.networks_by_run(), strict=True)
        plan = RatingPlan(players, size, store.seed, rules)
        ratings = rate_networks(networks, plan, list(specs.values()), store, workers, report_rating)
        result = Sweep(
            rules=rules,
            seed=store.seed,
            agents=identities(dict(zip(specs, players, strict=True))),
            training_seeds=list(training_seeds),
            rating_hands=rating_hands,
            held_equal=_held_equal(planned),
            variants=_compare_variants(planned, stages, ratings),
        )
        write_all([store.save], result)
    return result


def _held_equal(planned: list[PlannedVariant]) -> HeldEqual:
    for variant in planned:
        config = variant.config
        if config.clock == "wall" or config.hands or config.keep_every:
            return "hands"
    return "cpu_seconds"


def _compare_variants(
    planned: list[PlannedVariant], stages: list[Stages], ratings: Mapping[Path, Rating]
) -> list[Variant]:
    """Summarize every variant's snapshots and finished runs, and compare them with the first's."""

    def point(stage: Stage, baseline: Stage | None) -> CurvePoint:
        own = [ratings[path] for path in stage.paths]
        others = [ratings[path] for path in baseline.paths] if baseline else None
        return curve_point(stage.hands, stage.cpu_seconds, own, others)

    variants = []
    for variant, (snapshots, final) in zip(planned, stages, strict=True):
        first_snapshots, first_final = ({}, None) if variant is planned[0] else stages[0]
        variants.append(
            Variant(
                name=variant.name,
                settings=variant.settings,
                runs=[path_spec(run.folder) for run in variant.runs],
                curve=[point(snapshots[due], first_snapshots.get(due)) for due in snapshots],
                final=point(final, first_final),
            )
        )
    return variants
