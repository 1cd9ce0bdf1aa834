"""The results of `exploit` and `tune` as text for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from euchre_app.output import print_table, say, signed

if TYPE_CHECKING:
    from euchre_training.best_response import Exploitability
    from euchre_training.tuning import Tuning


def show_exploitability(result: Exploitability) -> None:
    """Print a row for each best response, and then the higher of their bounds."""
    agent = result.agents["b"].name
    rows = []
    for match in (result.learned, result.searched):
        if match is not None:
            points = signed(match.points_per_hand, match.points_per_hand_ci)
            rows.append((match.agents["a"].name, f"{match.hands:,}", points))
    print_table((f"against {agent}", "hands", "points a hand, with 95% interval"), rows)
    bound = signed(result.points_per_hand, result.points_per_hand_ci)
    say("", f"{bound} is a lower bound on how far {agent} can be exploited. Seed {result.seed}.")


def show_tuning(result: Tuning) -> None:
    """Print each parameter with what a step down and a step up from it would gain."""
    rows = []
    for steps in result.steps:
        down = signed(steps.down, steps.down_ci, digits=4)
        up = signed(steps.up, steps.up_ci, digits=4)
        rows.append((steps.name, str(steps.value), str(steps.step), down, up, steps.unit))
    print_table(("parameter", "value", "step", "a step down gains", "a step up gains", "in"), rows)
    say("", f"Sweeps: {result.sweeps}. The gains above are from fresh deals, with 95% intervals.")
