"""Fitting the suite into a limited time, from rough costs that are corrected as it goes."""

import math
from time import monotonic
from typing import Literal, NamedTuple

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_env.core.state import TEAMS
from euchre_evaluation.luck.known_table import has_known_policy
from euchre_evaluation.suite.definition import TOTAL_TIME_SHARE, Section

HANDS_PER_GAME = 10.5
DECISIONS_PER_SEAT = 3.9  # in one hand
LEAST_HANDS = 2 * TEAMS  # An interval needs two boards.

# These are the seconds of one core that a hand takes apart from the rated agent's decisions. Luck
# adjustment spends much of its time in Python, so more cores hardly shorten it.
_PLAIN_SECONDS = 2e-5
_SEARCH_SECONDS = 5e-3
_ADJUSTED_SECONDS = 4e-3
_ADJUSTED_NETWORK_SECONDS = 2e-2
# Luck adjustment divides duplicate's variance by about this much, by the number of rated seats.
_VARIANCE_REDUCTION = {1: 6, 2: 2.5}
# The measured speed is shrunk towards the predicted one, whose weight is this fraction of the time
# limit. So a slow start, as when code is compiled, does not shorten the next sections too much.
_PRIOR_FRACTION = 0.2

Adjust = Literal["always", "never", "if it pays"]


class Plan(NamedTuple):
    """How one section is played."""

    hands: float  # infinite if there is time for the section as the full suite has it
    luck_adjusted: bool


class Budget:
    """Divides `seconds` of wall time among the sections, in the order in which they are planned."""

    def __init__(self, seconds: float, agent: Agent, decision_seconds: float, cores: int) -> None:
        self._end = monotonic() + seconds
        self._share_left = float(TOTAL_TIME_SHARE)
        self._decision_seconds = decision_seconds
        self._cores = 1
        if agent.isolated:
            self._cores = min(cores, TEAMS)
        elif agent.thread_safe:
            self._cores = cores
        self._start = monotonic()
        self._predicted_seconds = 0.0
        self._prior_seconds = _PRIOR_FRACTION * seconds

    @property
    def fraction_done(self) -> float:
        return 1 - self._share_left / TOTAL_TIME_SHARE

    def seconds_for(self, seat_hands: float) -> float:
        """The wall time of the agent's own decisions in so many hands of one seat."""
        return seat_hands * DECISIONS_PER_SEAT * self._decision_seconds / self._cores

    def plan(
        self,
        section: Section,
        full_hands: float,
        seats: int,
        other: Agent | None = None,
        adjust: Adjust = "if it pays",
    ) -> Plan:
        """Plan a section in which the agent has so many `seats`, beside or against `other`."""
        seconds = self._take_time(section)
        plain_cost = self.seconds_for(seats) + _plain_seconds(other) / self._cores
        adjusted_cost = self.seconds_for(seats) + _adjusted_seconds(other)
        is_short = seconds / plain_cost < full_hands
        adjusting_pays = adjusted_cost < _VARIANCE_REDUCTION.get(seats, 0) * plain_cost
        luck_adjusted = (
            is_short and adjusting_pays if adjust == "if it pays" else adjust == "always"
        )

        cost = adjusted_cost if luck_adjusted else plain_cost
        hands = max(LEAST_HANDS, seconds / cost)
        self._predicted_seconds += min(hands, full_hands) * cost
        return Plan(math.inf if hands >= full_hands else hands, luck_adjusted)

    def _take_time(self, section: Section) -> float:
        """The section's part of the time that is left, in the units of the rough costs."""
        now = monotonic()
        seconds = max(self._end - now, 0) * min(section.time_share / self._share_left, 1)
        self._share_left -= section.time_share
        if not 0 < seconds < math.inf:
            return seconds
        predicted = self._prior_seconds + self._predicted_seconds
        return seconds * predicted / (self._prior_seconds + now - self._start)


def _plain_seconds(other: Agent | None) -> float:
    return _PLAIN_SECONDS if other is None or has_known_policy(other) else _SEARCH_SECONDS


def _adjusted_seconds(other: Agent | None) -> float:
    if other is None or not has_known_policy(other):
        return math.inf
    return _ADJUSTED_NETWORK_SECONDS if not isinstance(other, Bot) else _ADJUSTED_SECONDS
