"""Many agents at once: a round robin, or a gauntlet against fixed opponents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path
from statistics import fmean

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.intervals import Estimate, Interval
from euchre_evaluation.matches.match import MatchResult, ProgressCallback, evaluate, sub_progress
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.result_cache import Entry, ResultCache, paired_mean

MAX_ENTRANTS, MAX_GAUNTLET_ENTRANTS = 32, 1000


@dataclass(frozen=True)
class Standing:
    """An agent's mean over its opponents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval
    behind: float | None = None  # the leader, on the same deals; None in a round robin
    behind_ci: Interval | None = None


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """The standings and the matches of a tournament."""

    standings: list[Standing]  # the best first
    matches: list[MatchResult]
    against: list[str]  # a gauntlet's opponents

    def between(self, agent: str, opponent: str) -> Estimate:
        """`agent`'s points a hand against `opponent`."""
        return _between(self.matches, agent, opponent)

    def cross_table(self) -> dict[str, dict[str, Estimate | None]]:
        """`between` by agent and opponent, in the order of the standings."""
        names = [standing.agent for standing in self.standings]
        return {
            name: {
                other: self.between(name, other) if self.against or other != name else None
                for other in self.against or names
            }
            for name in names
        }


def tournament(
    agents: Sequence[AgentLike],
    *,
    against: Sequence[AgentLike] = (),
    results: str | Path | None = None,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> Tournament:
    """Every pair plays a match of `games` or `hands`, each on deals of its own.

    With opponents to play `against`, each agent meets only those, and all on the same deals. The
    JSON file `results` then keeps the matches, and one that it holds is not played again.
    """
    against = [against] if isinstance(against, str) else against
    least, most = (1, MAX_GAUNTLET_ENTRANTS) if against else (2, MAX_ENTRANTS)
    if not least <= len(agents) <= most:
        raise EuchreError(f"a tournament takes {least} to {most} agents, not {len(agents)}")
    if results and not against:
        raise EuchreError("results can be kept only of matches against fixed opponents")
    ledger = ResultCache(Path(results) if results else None, games, hands, seed, rules)
    with open_agents(*agents, *against, timeout=timeout) as players:
        entrants, opponents = _by_name(players[: len(agents)]), _by_name(players[len(agents) :])
        pairs = list(product(entrants, opponents) if against else combinations(entrants, 2))
        matches, entries = [], {name: list[Entry]() for name in entrants}
        for number, (a, b) in enumerate(pairs):
            share = sub_progress(progress, number, len(pairs))
            if against:
                entries[a].append(ledger.play(entrants[a], opponents[b], None, threads, share))
                match = entries[a][-1].match
            else:
                match = evaluate(
                    entrants[a], entrants[b], games=games, hands=hands, rules=rules,
                    seed=child_seed(ledger.seed, number), threads=threads, progress=share,
                )  # fmt: skip
            matches.append(_renamed(match, a, b))
    standings = _gauntlet(entries) if against else _round_robin(matches, list(entrants))
    return Tournament(
        rules=ledger.rules,
        seed=ledger.seed,
        agents={agent.name: agent for match in matches for agent in match.agents.values()},
        standings=sorted(standings, key=lambda standing: -standing.points_per_hand),
        matches=matches,
        against=list(opponents),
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
    mirrored = None  # a gauntlet may hold a pair both ways round
    for match in matches:
        points, (low, high) = match.points_per_hand, match.points_per_hand_ci
        sides = match.agents["a"].name, match.agents["b"].name
        if sides == (agent, opponent):
            return Estimate(points, (low, high))
        if sides == (opponent, agent):
            mirrored = Estimate(-points, (-high, -low))
    if mirrored:
        return mirrored
    raise EuchreError(f"{agent} did not play {opponent}")


def _round_robin(matches: list[MatchResult], names: list[str]) -> list[Standing]:
    def mean(agent: str) -> Estimate:
        results = [_between(matches, agent, opponent) for opponent in names if opponent != agent]
        # The matches are independent, so their margins add in squares.
        margin = math.hypot(*(result.margin for result in results)) / len(results)
        return Estimate.around(fmean(result.value for result in results), margin)

    return [Standing(name, *mean(name)) for name in names]


def _gauntlet(entries: dict[str, list[Entry]]) -> list[Standing]:
    leader = max(entries.values(), key=lambda own: paired_mean(own).value)
    level = Estimate.around(0.0, 0.0)
    return [
        Standing(
            name, *paired_mean(own), *(level if own is leader else paired_mean(leader, less=own))
        )
        for name, own in entries.items()
    ]
