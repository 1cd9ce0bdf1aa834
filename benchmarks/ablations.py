"""An ablation study of the trainer.

It is a sweep that changes one setting at a time. Each cell has the final points a hand of the two
training seeds.
"""

from benchmarks.rows import Rows
from euchre_training import TrainConfig, sweep

FOLDER = "runs/ablations"
MINUTES = 5
VARIANTS = [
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
    "against `champion-v1`": {"against": "builtin:champion-v1"},
    "with a heuristic partner": {"partner": "builtin:heuristic"},
}


def ablations() -> Rows:
    config = TrainConfig(minutes=MINUTES, seed=1, report_hands=2)
    # The first sweep trains the runs. The others find them in the folder, and only rate them.
    sweeps = [
        sweep(FOLDER, VARIANTS, config, seeds=2, points=1, rating_hands=200_000, seed=41, **match)
        for match in MATCHES.values()
    ]
    yield "change", *MATCHES
    for index, variant in enumerate(sweeps[0].variants):
        cells = []
        for result in sweeps:
            by_seed = result.variants[index].final.by_seed
            cells.append(", ".join(f"{points:+z.3f}" for points in by_seed))
        yield f"`{variant.name}`", *cells
