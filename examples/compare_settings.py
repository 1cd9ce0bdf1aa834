"""Does a wider network play better? Three ways to compare, all with confidence intervals.

    python examples/compare_settings.py [HANDS] [FOLDER]

Each run trains on HANDS hands, and is kept in FOLDER.
"""

import sys

from euchre_evaluation import evaluate, tournament
from euchre_training import TrainConfig, sweep


def main(training_hands: int, folder: str) -> None:
    match_hands = 2 * min(training_hands, 50_000)

    # A sweep trains each width under several seeds, and rates every run as it learns.
    result = sweep(
        folder,
        {"width": [32, 128]},
        TrainConfig(hands=training_hands),
        seeds=2,
        rating_hands=match_hands,
    )
    narrow, wide = result.variants
    for point in wide.curve:
        low, high = point.difference_ci  # The difference is from the first variant.
        gain = f"{point.difference:+z.3f} [{low:+z.3f}, {high:+z.3f}]"
        print(f"{point.hands:,} hands: width gains {gain}")

    # A tournament ranks the finished runs, here against opponents that they never trained with.
    runs = [*narrow.runs, *wide.runs]
    ranking = tournament(runs, against=["club", "novice"], hands=match_hands)
    print("the best against two others:", ranking.standings[0].agent)

    # A sequential test plays one run against another, and stops as soon as the result is clear.
    print(evaluate(wide.runs[0], narrow.runs[0], hands=10 * match_hands, until_clear=True))


if __name__ == "__main__":
    main(
        training_hands=int(sys.argv[1]) if len(sys.argv) > 1 else 300_000,
        folder=sys.argv[2] if len(sys.argv) > 2 else "runs/widths",
    )
