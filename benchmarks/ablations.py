"""A sweep that changes one ingredient at a time: `python -m benchmarks.ablations DIR [MINUTES]`."""

import sys

from euchre_training import TrainConfig, sweep

CHANGES = [
    {},
    {"ranking": False},
    {"network": "mlp"},
    {"candidates": False},
    {"init": "none"},
    {"guest_partner_share": 0, "guest_opponents_share": 0},
    {"averaging": 0},
    {"tie_share": 1},
    {"bid_share": 1},
]
MATCHES = {
    "against `heuristic`": {},
    "against `champion-v1`": {"against": "champion-v1"},
    "with a heuristic partner": {"partner": "heuristic"},
}


def cell(point):
    return ", ".join(f"{points:+.3f}" for points in point.by_seed)


config = TrainConfig(minutes=float(sys.argv[2]) if sys.argv[2:] else 5, seed=1, report_hands=2)
size = {"seeds": 2, "points": 1, "rating_hands": 200_000, "seed": 41}
sweeps = [sweep(sys.argv[1], CHANGES, config, **size, **match) for match in MATCHES.values()]
print("| change |", " | ".join(MATCHES), "|\n" + "| --- " * (1 + len(MATCHES)) + "|")
for row in zip(*(result.variants for result in sweeps), strict=True):
    print(f"| `{row[0].name}` |", " | ".join(cell(variant.final) for variant in row), "|")
