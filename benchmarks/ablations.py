"""Trains with one ingredient changed at a time: `python -m benchmarks.ablations [MINUTES]`."""

import sys
from tempfile import TemporaryDirectory

from benchmarks.workloads import HOUSE_RULES
from euchre_agents import make
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, train

BASELINE = {"early_share": 0.4, "report_hands": 2}
CHANGES = [
    {},
    {"seed": 1},
    {"inputs": "observation"},
    {"init": "none"},
    {"early_share": 1},
    {"rival_floor": 1},
    {"temperature": 0},
    {"averaging": 0, "decay_share": 0},
    {"value_weight": 0},
    {"guest_partner_share": 0},
    {"other_rules_share": 0},
    {"reward": "points", "score_share": 0},
]

print("| change | points a hand | games won | with a heuristic partner | every rule changed |")
print("| --- | --- | --- | --- | --- |")
for change in CHANGES:
    budget = {"minutes": float(sys.argv[1]) if sys.argv[1:] else 0.75, "threads": 1}
    with TemporaryDirectory() as folder:
        agent = make(train(folder, TrainConfig.of(budget | BASELINE | change)).folder)
    games, partnered, house = (
        evaluate(agent, "heuristic", seed=41, **options)
        for options in (
            {"games": 8000},
            {"hands": 60_000, "partner_a": "heuristic"},
            {"hands": 30_000, "rules": HOUSE_RULES},
        )
    )
    cells = [
        f"{match.points_per_hand:+.3f} ± {match.points_per_hand_ci[1] - match.points_per_hand:.3f}"
        for match in (games, partnered, house)
    ]
    won = f"{games.win_rate:.1%} ± {games.win_rate_ci[1] - games.win_rate:.1%}"
    name = ", ".join(f"`{setting}={value}`" for setting, value in change.items()) or "none"
    print(f"| {name} | {cells[0]} | {won} | {cells[1]} | {cells[2]} |", flush=True)
