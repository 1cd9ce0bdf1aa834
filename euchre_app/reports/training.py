"""The results of `exploit` and `tune` as text for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from euchre_app.output import print_table, say, signed

if TYPE_CHECKING:
    from euchre_training.best_response import Exploitability
    from euchre_training.tuning import Tuning


def show_exploitability(result: Exploitability) -> None:
    agent, matches = result.agents["b"].name, filter(None, (result.learned, result.searched))
    rows = (
        (
            match.agents["a"].name,
            f"{match.hands:,}",
            signed(match.points_per_hand, match.points_per_hand_ci),
        )
        for match in matches
    )
    print_table((f"against {agent}", "hands", "points a hand, with 95% interval"), rows)
    bound = signed(result.points_per_hand, result.points_per_hand_ci)
    say("", f"{bound} is a lower bound on how far {agent} can be exploited. Seed {result.seed}.")


def show_tuning(result: Tuning) -> None:
    rows = (
        (
            steps.name,
            str(steps.value),
            str(steps.step),
            signed(steps.down, steps.down_ci, 4),
            signed(steps.up, steps.up_ci, 4),
            steps.unit,
        )
        for steps in result.steps
    )
    print_table(("parameter", "value", "step", "a step down gains", "a step up gains", "in"), rows)
    say("", f"Sweeps: {result.sweeps}. The gains above are from fresh deals, with 95% intervals.")
