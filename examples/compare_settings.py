"""Does a wider network pay? A sweep, and a duel that stops when it is clear.

python examples/compare_settings.py [HANDS] [FOLDER]
"""

import sys

from euchre_evaluation import evaluate, tournament
from euchre_training import TrainConfig, sweep

hands = int(sys.argv[1]) if sys.argv[1:] else 300_000
folder = sys.argv[2] if sys.argv[2:] else "runs/widths"
size = 2 * min(hands, 50_000)

result = sweep(folder, {"width": [32, 128]}, TrainConfig(hands=hands), seeds=2, rating_hands=size)
narrow, wide = result.variants
for point in wide.curve:
    low, high = point.difference_ci
    print(f"{point.hands:,} hands: width gains {point.difference:+.3f} [{low:+.3f}, {high:+.3f}]")

gauntlet = tournament([*narrow.runs, *wide.runs], against=["club", "novice"], hands=size)
print("the best against two others:", gauntlet.standings[0].agent)
print(evaluate(wide.runs[0], narrow.runs[0], hands=10 * size, until_clear=True))
