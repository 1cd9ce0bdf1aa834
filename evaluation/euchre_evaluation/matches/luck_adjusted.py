"""A match's luck-adjusted points, in parts. The package `luck` explains the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import CLUB, HEURISTIC, Bot
from euchre_agents.network.agent import NetworkAgent
from euchre_env.core.engine import EUCHRE_POINTS
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_evaluation.luck.departures import STAGES
from euchre_evaluation.luck.known_table import KnownTable, has_known_policy
from euchre_evaluation.matches.duplicate import PARTNER_A, PARTNER_B, SEATING, A, B, Boards
from euchre_evaluation.matches.intervals import Estimate, Interval, RunningSums

REFERENCE = "reference"  # This part is the reference's own result in A's place.
PARTS = (*STAGES, REFERENCE)
GAIN = "gain"  # This is the sum of the stages.
ADJUSTED = "adjusted"  # This is the sum of all the parts.


@dataclass(frozen=True)
class Contribution:
    """One of the parts that add up to the luck-adjusted points a hand."""

    points_per_hand: float
    points_per_hand_ci: Interval


class LuckAdjuster:
    """Rates A from its finished hands. `players` are A, B, A's partner and B's partner.

    A's partner is rated with A, unless it is another agent whose policy is known.
    """

    def __init__(self, players: Sequence[Agent], reference: Agent | None, threads: int) -> None:
        self.reference = reference or _default_reference(players[B])
        for agent in (players[B], players[PARTNER_B], self.reference):
            if not has_known_policy(agent):
                raise EuchreError(
                    "a luck-adjusted rating needs a built-in rule bot or a trained network as each "
                    f"opponent and as the reference, and {agent.name} is neither"
                )
        known: list[Agent | None] = list(players)
        known[A] = None
        if players[PARTNER_A] is players[A] or not has_known_policy(players[PARTNER_A]):
            known[PARTNER_A] = None
        self._tables = [
            KnownTable([known[role] for role in roles], self.reference) for roles in SEATING
        ]
        reference_team = (self.reference, known[PARTNER_A] or self.reference)
        self._is_symmetric = reference_team == (players[B], players[PARTNER_B])
        self._threads = threads

    def columns(self, boards: Boards) -> dict[str, Array]:
        """Each of `PARTS` and their sums, as `[boards]` points over both tables."""
        states, rows, tables = boards.every_hand
        parts = np.zeros((len(boards.points), len(PARTS)))
        for number, table in enumerate(self._tables):
            at_table = np.flatnonzero(tables == number)
            hands = states.take(at_table)
            gains = table.gains(hands, self._threads)
            # Between equal teams at 0-0, one table's result is minus the other's.
            if self._is_symmetric and not boards.whole_games:
                reference_points = np.zeros(len(hands))
            else:
                reference_points = table.reference_points(hands, self._threads)
            np.add.at(parts, rows[at_table], np.column_stack([gains, reference_points]))
        parts = RunningSums.to_units(parts)
        totals = {GAIN: parts[:, : len(STAGES)].sum(1), ADJUSTED: parts.sum(1)}
        return dict(zip(PARTS, parts.T, strict=True)) | totals


def estimate_part(sums: RunningSums, name: str, widening: float) -> Estimate:
    """The points a hand of one of the `columns`.

    The rare outcome that the interval allows for is a blunder that costs the points of a euchre.
    The reference's result is a mean over many deals, and has no rare outcomes.
    """
    rare_change = 0 if name == REFERENCE else EUCHRE_POINTS
    return sums.ratio_of_units(name, "hands", rare_change, widening)


def _default_reference(opponent: Agent) -> Agent:
    """The opponent, unless it plays at random. Few agents would agree with such a reference."""
    if isinstance(opponent, NetworkAgent):
        return opponent.at_temperature(0)
    if isinstance(opponent, Bot) and opponent.record["kind"][0] in (HEURISTIC, CLUB):
        return opponent
    return Bot("heuristic")
