"""The standard baselines at equal compute: `python -m benchmarks.baselines [ALGORITHM ...]`.

One sweep trains the algorithms that are named, or else those that baselines.json lacks. It resumes
if it is run again. Each algorithm's figures then replace its entry in that file.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from benchmarks import SEED
from benchmarks.stored import BASELINES_FILE, Json, load, store
from euchre_agents import make
from euchre_env import EuchreError
from euchre_evaluation import tournament
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play_all
from euchre_training import exploit, sweep
from euchre_training.sweeps.results import Variant, across_seeds

TEMPERATURE = 0.2  # Every policy-gradient and equilibrium method here learns its policy at this.
PPO = {"algorithm": "ppo", "play_temperature": TEMPERATURE}
SETTINGS = {
    "Rollouts": {"algorithm": "rollouts"},
    "Deep Monte-Carlo": {"algorithm": "examples/dmc.py:DeepMonteCarlo"},
    "PPO": PPO,
    "MMD": PPO | {"log_barrier": 0, "proximal_weight": 0.05},
    "NashPG": PPO | {"log_barrier": 0, "magnet_rounds": 20, "kl_weight": 0.05, "entropy": 0.06},
    "NFSP": {"algorithm": "examples/nfsp.py:NFSP"},
    "R-NaD": {"algorithm": "examples/rnad.py:RNaD"},
}

OPPONENT = "builtin:heuristic"
TRAINING_MINUTES = 10
TRAINING_SEEDS = 3
CURVE_POINTS = 10
RATING_HANDS = 200_000
EXPLOIT_HANDS = 300_000


def measure(names: list[str], folder: Path, threads: int | None) -> None:
    """Train and rate the algorithms in `folder`, and store the figures of each."""
    result = sweep(
        folder,
        [SETTINGS[name] for name in names],
        {"minutes": TRAINING_MINUTES},
        seeds=TRAINING_SEEDS,
        points=CURVE_POINTS,
        against=OPPONENT,
        rating_hands=RATING_HANDS,
        seed=SEED,
        threads=threads,
    )
    for name, variant in zip(names, result.variants, strict=True):
        figures = {
            "settings": SETTINGS[name],
            "hands": variant.final.hands,
            "sampled": rating(variant, TEMPERATURE, threads),
            "greedy": rating(variant, 0, threads),
            "cross_play_gap": cross_play_gap(variant, threads),
            "exploit": exploit_bound(variant, threads),
            "curve": learning_curve(variant),
        }
        store(BASELINES_FILE, name, figures)


def rating(variant: Variant, temperature: float, threads: int | None) -> Json:
    """Rate the runs at a temperature, as the sweep does, with an interval across their seeds."""
    agents = [make(f"{run}@{temperature}") for run in variant.runs]
    size = Size.hands(RATING_HANDS)
    matches = [Match(agent, make(OPPONENT), size, SEED) for agent in agents]
    tallies = play_all(matches, threads)
    mean = across_seeds(tallies)
    return {
        "points_per_hand": mean.value,
        "points_per_hand_ci": mean.ci,
        "by_seed": [tally.result.points_per_hand for tally in tallies],
    }


def cross_play_gap(variant: Variant, threads: int | None) -> Json:
    result = tournament(
        variant.runs, cross_play=True, hands=RATING_HANDS, seed=SEED, threads=threads
    )
    return asdict(result.cross_play.gap)


def exploit_bound(variant: Variant, threads: int | None) -> Json:
    """Find what can be won from the first seed's agent."""
    run = variant.runs[0]
    out = Path(run).with_name("exploit")
    result = exploit(run, out=out, hands=EXPLOIT_HANDS, seed=SEED, threads=threads)
    last_report = (out / "metrics.jsonl").read_text().splitlines()[-1]
    return {
        "points_per_hand": result.points_per_hand,
        "points_per_hand_ci": result.points_per_hand_ci,
        "training_cpu_seconds": json.loads(last_report)["cpu_seconds"],
        "learned": result.learned.points_per_hand,
        "searched": result.searched.points_per_hand,
    }


def learning_curve(variant: Variant) -> list[tuple[float, ...]]:
    """Return each point's CPU seconds, its points a hand, and the ends of their interval."""
    snapshots = [point for point in variant.curve if point.hands < variant.final.hands]
    return [
        (point.cpu_seconds, point.points_per_hand, *point.points_per_hand_ci)
        for point in (*snapshots, variant.final)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ALGORITHM", help=", ".join(SETTINGS))
    parser.add_argument("--out", type=Path, default="runs/baselines", help="the sweep's folder")
    parser.add_argument("--threads", type=int, help="the number of cores to use")
    arguments = parser.parse_args()
    names = arguments.names or [name for name in SETTINGS if name not in load(BASELINES_FILE)]
    if unknown := set(names) - set(SETTINGS):
        parser.error(f"no algorithm {unknown.pop()!r}: choose from {', '.join(SETTINGS)}")
    try:
        if names:
            measure(names, arguments.out, arguments.threads)
    except EuchreError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
