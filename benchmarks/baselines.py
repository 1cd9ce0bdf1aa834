"""The standard baselines at equal compute: `python -m benchmarks.baselines`.

It is one sweep over the algorithms, which resumes if it is run again. It prints the table for
docs/results.md, and draws the learning curves.
"""

import argparse
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from benchmarks.sections import Rows, print_table
from euchre_app.output import progress_bar, result_stream
from euchre_app.reports.sweep import plot
from euchre_env import EuchreError
from euchre_env.render.figures import signed
from euchre_training import Sweep, sweep

# These are the algorithms, and their names in the table and the picture.
LABELS = {
    "rollouts": "Rollouts",
    "ppo": "PPO",
    "examples/dmc.py:DeepMonteCarlo": "Deep Monte-Carlo",
}
TRAINING_SEEDS = 3
CURVE_POINTS = 10
RATING_HANDS = 200_000
RATING_SEED = 2027


def baselines(folder: Path, minutes: float) -> Sweep:
    """Train and rate whatever `folder` still lacks. The variants are named by their labels."""
    with progress_bar("baselines") as progress:
        result = sweep(
            folder,
            {"algorithm": list(LABELS)},
            {"minutes": minutes},
            seeds=TRAINING_SEEDS,
            points=CURVE_POINTS,
            against="builtin:heuristic",
            rating_hands=RATING_HANDS,
            seed=RATING_SEED,
            progress=progress,
        )
    labelled = [
        replace(variant, name=LABELS[variant.settings["algorithm"]]) for variant in result.variants
    ]
    return replace(result, variants=labelled)


def table(result: Sweep) -> Rows:
    yield "algorithm", "hands played", "points a hand [95% interval]", "by seed"
    for variant in result.variants:
        final = variant.final
        mean = signed(final.points_per_hand, final.points_per_hand_ci)
        by_seed = ", ".join(f"{points:+.3f}" for points in final.by_seed)
        yield variant.name, f"{final.hands:,}", mean, by_seed


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--out", type=Path, default="runs/baselines", help="the sweep's folder")
    parser.add_argument("--minutes", type=float, default=10, help="the CPU time of each run")
    parser.add_argument("--picture", type=Path, default="docs/baselines.png", help="the PNG file")
    arguments = parser.parse_args()
    try:
        result = baselines(arguments.out, arguments.minutes)
        # The progress bar has sent everything else that is printed to stderr.
        with redirect_stdout(result_stream()):
            print_table(table(result))
        plot(result, arguments.picture)
    except EuchreError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
