"""A duplicate round robin."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from euchre_agents.outside import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, opened
from euchre_env.chance import child_seed
from euchre_env.errors import EuchreError
from euchre_env.rules import DEFAULT_RULES, Rules
from euchre_evaluation.intervals import Estimate, Interval
from euchre_evaluation.match import MatchResult, Progress, evaluate, part_of
from euchre_evaluation.provenance import Result, identities

MAX_ENTRANTS = 32


@dataclass(frozen=True)
class Standing:
    """An agent's mean over its opponents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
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
    seed: int = 0,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Tournament:
    """Every pair plays a match of `games` or `hands`, each on deals of its own."""
    if not 2 <= len(agents) <= MAX_ENTRANTS:
        raise EuchreError(f"a tournament takes 2 to {MAX_ENTRANTS} agents, not {len(agents)}")
    with opened(*agents, timeout=timeout) as players:
        names = [player.name for player in players]
        for name in names:
            if names.count(name) > 1:
                raise EuchreError(f"{name} is entered twice")
        pairs = list(combinations(players, 2))
        matches = [
            evaluate(
                *pair,
                games=games,
                hands=hands,
                seed=child_seed(seed, number),
                rules=rules,
                threads=threads,
                progress=part_of(progress, number, len(pairs)),
            )
            for number, pair in enumerate(pairs)
        ]
    standings = [_standing(matches, name, names) for name in names]
    return Tournament(
        rules=matches[0].rules,
        seed=seed,
        agents=identities(dict(zip(names, players, strict=True))),
        standings=sorted(standings, key=lambda standing: -standing.points_per_hand),
        matches=matches,
    )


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
