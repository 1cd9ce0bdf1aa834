"""Fitting the suite into a limited time.

The rule is that each match stops when it has used its share of the time that is left.
"""

import math
from collections.abc import Mapping
from time import monotonic

from euchre_agents.agent import Agent
from euchre_evaluation.matches.match import Match
from euchre_evaluation.matches.stopping import FULL_SIZE, LEAST_BOARDS, StoppingRule, TimeLimit
from euchre_evaluation.suite.definition import TOTAL_TIME_SHARE, Section

DECISIONS_PER_SEAT = 3.9  # in one hand
_BATCHES_PER_SHARE = 10  # A match then overruns its share by about a tenth at most.


class Budget:
    """Divides `seconds` of wall time, which may be infinite, among the sections in their order.

    `decision_seconds` has the measured time of each player's decision.
    """

    def __init__(self, seconds: float, decision_seconds: Mapping[Agent, float]) -> None:
        self._end = monotonic() + seconds
        self._decision_seconds = decision_seconds
        self._share_left = float(TOTAL_TIME_SHARE)

    @property
    def fraction_done(self) -> float:
        return 1 - self._share_left / TOTAL_TIME_SHARE

    def boards_that_fit(self, section: Section, match: Match) -> float:
        """How many boards one core could play in the time of the section that comes next."""
        return self._seconds_for(section) / board_seconds(match, self._decision_seconds)

    def start(self, section: Section, match: Match) -> StoppingRule:
        """Take the section's share of the time, and return the rule that ends its match."""
        seconds = self._seconds_for(section)
        batch_size = self.boards_that_fit(section, match) / _BATCHES_PER_SHARE
        self.skip(section)
        if seconds == math.inf:
            return FULL_SIZE
        return TimeLimit(seconds, max(LEAST_BOARDS, int(batch_size)))

    def skip(self, section: Section) -> None:
        """Go on to the next section. Any time that this one has not used goes to the others."""
        self._share_left -= section.time_share

    def _seconds_for(self, section: Section) -> float:
        seconds_left = max(self._end - monotonic(), 0)
        return seconds_left * min(section.time_share / self._share_left, 1)


def board_seconds(match: Match, decision_seconds: Mapping[Agent, float]) -> float:
    """The time of one core that the four players' decisions take on one board."""
    one_decision_each = sum(decision_seconds[agent] for agent in match.agents)
    return match.size.hands_per_board * DECISIONS_PER_SEAT * one_decision_each
