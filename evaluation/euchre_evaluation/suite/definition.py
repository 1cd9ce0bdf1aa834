"""What the suite plays. Published results depend on it, so a change needs a new `VERSION`."""

from collections.abc import Mapping
from typing import NamedTuple

from euchre_agents.agent import Agent
from euchre_env.core.rng import child_seed
from euchre_evaluation.matches.match import Match, Size

VERSION = 1
BASELINE = "heuristic"  # It is the headline's opponent, and the opponent of every partnership.
CLAIM_OPPONENT = "random"


class Section(NamedTuple):
    """One part of the suite."""

    size: int  # its games or hands in the full suite
    time_share: float  # its weight when a limited time is divided


# These sizes are in games.
OPPONENTS = {
    "random": Section(4000, 1),
    "random-cards": Section(4000, 1),
    "novice": Section(4000, 1),
    "club": Section(4000, 1),
    "heuristic": Section(20_000, 6),
    "pimc": Section(500, 2),
    "champion-v2": Section(8000, 2),
}
SELF_PLAY = Section(4000, 1)

# These sizes are in single hands.
PARTNERS = {
    "novice": Section(100_000, 0.6),
    "club": Section(100_000, 0.6),
    "heuristic": Section(100_000, 0.6),
    "champion-v1": Section(100_000, 0.6),
    "champion-v2@0.2": Section(100_000, 0.6),
}
DIAGNOSIS = Section(2500, 2)

TOTAL_TIME_SHARE = sum(
    section.time_share
    for section in (*OPPONENTS.values(), *PARTNERS.values(), SELF_PLAY, DIAGNOSIS)
)

_OPPONENT_STREAM, _PARTNER_STREAM, _DIAGNOSIS_STREAM, _SELF_PLAY_STREAM = range(4)


class Suite(NamedTuple):
    """Each section with its match at full size, for one agent."""

    opponents: dict[str, tuple[Section, Match]]
    partners: dict[str, tuple[Section, Match]]
    self_play: tuple[Section, Match]
    diagnosis: tuple[Section, Match]

    @property
    def matches(self) -> list[Match]:
        parts = [*self.opponents.values(), *self.partners.values(), self.self_play, self.diagnosis]
        return [match for _, match in parts]


def suite_for(agent: Agent, others: Mapping[str, Agent], seed: int) -> Suite:
    """`others` has each of the `OPPONENTS` and `PARTNERS` by name."""
    baseline = others[BASELINE]
    opponents = {}
    for number, (name, section) in enumerate(OPPONENTS.items()):
        own_seed = child_seed(seed, _OPPONENT_STREAM, number)
        opponents[name] = (section, Match(agent, others[name], Size.games(section.size), own_seed))
    partners = {}
    for number, (name, section) in enumerate(PARTNERS.items()):
        own_seed = child_seed(seed, _PARTNER_STREAM, number)
        match = Match(agent, baseline, Size.hands(section.size), own_seed, partner_a=others[name])
        partners[name] = (section, match)
    self_play = Match.self_play(agent, SELF_PLAY.size, child_seed(seed, _SELF_PLAY_STREAM))
    diagnosis_seed = child_seed(seed, _DIAGNOSIS_STREAM)
    diagnosis = Match(agent, baseline, Size.hands(DIAGNOSIS.size), diagnosis_seed)
    return Suite(opponents, partners, (SELF_PLAY, self_play), (DIAGNOSIS, diagnosis))
