"""Trains with one ingredient changed at a time: `python -m benchmarks.ablations DIR [MINUTES]`.

Each run takes one core. Several processes may share DIR, and a run that is there is not repeated.
"""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from euchre_evaluation import evaluate
from euchre_training import TrainConfig, train

SEEDS, RATING_SEED, RATING_HANDS = (1, 2), 41, 300_000
BASELINE = {"threads": 1, "report_hands": 2, "init_hands": 1_500_000}
CHANGES = [
    {},
    {"tie_share": 1},
    {"ranking": False},
    {"network": "mlp"},
    {"candidates": False},
    {"init": "none"},
    {"guest_partner_share": 0, "guest_opponents_share": 0},
    {"averaging": 0},
    {"bid_share": 1},
]
MATCHES = {
    "against `heuristic`": {"b": "heuristic"},
    "against `champion-v1`": {"b": "champion-v1"},
    "with a heuristic partner": {"b": "heuristic", "partner_a": "heuristic"},
}


def ratings(folder, settings):
    """None while another process is at it."""
    result = folder / "ratings.json"
    if not folder.exists():
        # Minutes are the processor's, so that other work on the machine costs a run nothing.
        with patch("euchre_training.loop.time", SimpleNamespace(monotonic=time.process_time)):
            train(folder, TrainConfig.of(BASELINE | settings))
        size = {"hands": RATING_HANDS, "seed": RATING_SEED, "threads": 1}
        matches = [evaluate(folder, **match, **size) for match in MATCHES.values()]
        result.write_text(json.dumps([match.points_per_hand for match in matches]))
    return json.loads(result.read_text()) if result.exists() else None


def row(root, change, minutes):
    name = ",".join(f"{setting}={value}" for setting, value in change.items()) or "none"
    settings = change | {"minutes": minutes}
    runs = [ratings(root / f"{name}-{seed}", settings | {"seed": seed}) for seed in SEEDS]
    by_match = zip(*filter(None, runs), strict=True)
    return f"`{name}`", *(", ".join(f"{points:+.3f}" for points in match) for match in by_match)


print("| change |", " | ".join(MATCHES), "|\n" + "| --- " * (1 + len(MATCHES)) + "|")
for change in CHANGES:
    cells = row(Path(sys.argv[1]), change, float(sys.argv[2]) if sys.argv[2:] else 5)
    print("|", " | ".join(cells), "|", flush=True)
