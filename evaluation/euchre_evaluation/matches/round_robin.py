"""A duplicate round robin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.external.python import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, opened
from euchre_env.core.chance import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import given_or_fresh
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.intervals import Estimate, Interval
from euchre_evaluation.matches.match import MatchResult, ShareCallback, evaluate, part_of
from euchre_evaluation.matches.provenance import Result

MAX_ENTRANTS = 32


@dataclass(frozen=True)
class Standing:
    """An agent's mean over its opponents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """The standings and the matches of a round robin."""

    standings: list[Standing]  # the best first
    matches: list[MatchResult]

    def between(self, agent: str, opponent: str) -> Estimate:
        """`agent`'s points a hand against `opponent`."""
        return _between(self.matches, agent, opponent)


def tournament(
    agents: Sequence[AgentLike],
    *,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ShareCallback | None = None,
) -> Tournament:
    """Every pair plays a match of `games` or `hands`, each on deals of its own."""
    if not 2 <= len(agents) <= MAX_ENTRANTS:
        raise EuchreError(f"a tournament takes 2 to {MAX_ENTRANTS} agents, not {len(agents)}")
    seed = given_or_fresh(seed)
    with opened(*agents, timeout=timeout) as players:
        entrants = _by_name(players)
        pairs = list(combinations(entrants, 2))
        matches = [
            evaluate(
                *(entrants[name] for name in pair),
                games=games,
                hands=hands,
                seed=child_seed(seed, number),
                rules=rules,
                threads=threads,
                progress=part_of(progress, number, len(pairs)),
            )
            for number, pair in enumerate(pairs)
        ]
    matches = [_renamed(match, *pair) for match, pair in zip(matches, pairs, strict=True)]
    standings = [_standing(matches, name, list(entrants)) for name in entrants]
    return Tournament(
        rules=matches[0].rules,
        seed=seed,
        agents={agent.name: agent for match in matches for agent in match.agents.values()},
        standings=sorted(standings, key=lambda standing: -standing.points_per_hand),
        matches=matches,
    )


def _by_name(players: Sequence[Agent]) -> dict[str, Agent]:
    """Those who share a name are told apart by their places in the list, as in `policy #2`."""
    names, entrants = [player.name for player in players], dict[str, Agent]()
    for place, player in enumerate(players, 1):
        if player in entrants.values():
            raise EuchreError(f"{player.name} is entered twice")
        name = player.name
        while name in entrants or names.count(name) > (name == player.name):
            name += f" #{place}"
        entrants[name] = player
    return entrants


def _renamed(match: MatchResult, a: str, b: str) -> MatchResult:
    names = {"a": a, "b": b, "partner_a": a, "partner_b": b}
    agents = {role: replace(agent, name=names[role]) for role, agent in match.agents.items()}
    return replace(match, agents=agents)


def _between(matches: list[MatchResult], agent: str, opponent: str) -> Estimate:
    for match in matches:
        points, (low, high) = match.points_per_hand, match.points_per_hand_ci
        sides = match.agents["a"].name, match.agents["b"].name
        if sides == (agent, opponent):
            return Estimate(points, (low, high))
        if sides == (opponent, agent):
            return Estimate(-points, (-high, -low))
    raise EuchreError(f"{agent} did not play {opponent}")


def _standing(matches: list[MatchResult], agent: str, names: list[str]) -> Standing:
    results = [_between(matches, agent, opponent) for opponent in names if opponent != agent]
    mean = float(np.mean([result.value for result in results]))
    # The matches are independent, so their margins add in squares.
    margin = float(np.linalg.norm([np.ptp(result.ci) / 2 for result in results])) / len(results)
    return Standing(agent, mean, (mean - margin, mean + margin))
