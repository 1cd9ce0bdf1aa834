"""Who plays whom in a tournament, and on which deals."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, product

from euchre_agents.agent import Agent
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import Rules
from euchre_evaluation.matches.match import ROLES, Match, Size
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.store import fingerprint_key


@dataclass(frozen=True, eq=False)
class Pairing:
    """A match with its players' names: `a` and `partner` against `b` in both other seats."""

    a: str
    b: str
    partner: str
    entrants: tuple[str, ...]  # those of the three names that are not a fixed opponent's
    match: Match

    def named(self, result: MatchResult) -> MatchResult:
        """Give a result these names, and show it from the side of the first entrant."""
        names = {"a": self.a, "b": self.b, "partner_a": self.partner, "partner_b": self.b}
        agents = {role: replace(agent, name=names[role]) for role, agent in result.agents.items()}
        named = replace(result, agents=agents)
        is_reversed = self.a == self.partner != self.entrants[0]
        return _from_the_other_side(named) if is_reversed else named


def round_robin(
    agents: Mapping[str, Agent], size: Size, seed: int, rules: Rules
) -> Iterator[Pairing]:
    """A pair's deals depend only on who the two are, so they stay when other agents enter."""
    for pair in combinations(agents, 2):
        a, b = _in_stable_order(pair, agents)
        identities = repr([_identity(name, agents) for name in (a, b)])
        digest = hashlib.sha256(identities.encode()).digest()
        match = Match(agents[a], agents[b], size, child_seed(seed, *digest), rules)
        yield Pairing(a, b, a, pair, match)


def against_opponents(
    agents: Mapping[str, Agent],
    opponents: Mapping[str, Agent],
    cross_play: bool,
    size: Size,
    seed: int,
    rules: Rules,
) -> Iterator[Pairing]:
    """Each team meets each opponent on the same deals. In `cross_play`, any two are a team.

    The first dealer is random, so it does not matter which of a team's seats an agent has.
    """
    teams = (
        combinations_with_replacement(agents, 2) if cross_play else zip(agents, agents, strict=True)
    )
    for team, b in product(teams, opponents):
        a, partner = _in_stable_order(team, agents)
        match = Match(agents[a], opponents[b], size, seed, rules, partner_a=agents[partner])
        yield Pairing(a, b, partner, team, match)


def _in_stable_order(names: Sequence[str], agents: Mapping[str, Agent]) -> list[str]:
    """Order a pair by who they are, so that a stored match is found in any list of agents."""
    return sorted(names, key=lambda name: _identity(name, agents))


def _identity(name: str, agents: Mapping[str, Agent]) -> str:
    return fingerprint_key(agents[name]) or name


def _from_the_other_side(match: MatchResult) -> MatchResult:
    """Return the same match with A and B exchanged."""
    points = match.points.negated()
    opposite_roles = ("b", "a", "partner_b", "partner_a")
    agents = dict(zip(ROLES, (match.agents[role] for role in opposite_roles), strict=True))
    other = replace(
        match, agents=agents, points_per_hand=points.value, points_per_hand_ci=points.ci
    )
    if match.win_rate is None or match.win_rate_ci is None:
        return other
    low, high = match.win_rate_ci
    return replace(other, win_rate=1 - match.win_rate, win_rate_ci=(1 - high, 1 - low))
