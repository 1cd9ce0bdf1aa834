"""Ranking many agents: in a round robin, or in a gauntlet, where each meets fixed opponents."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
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
from euchre_evaluation.matches.paired import BlockedMatch, gaps_to_best, paired_mean
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.result_cache import ResultCache, cache_key, open_result_cache

MAX_ROUND_ROBIN_ENTRANTS = 32
MAX_GAUNTLET_ENTRANTS = 1000


@dataclass(frozen=True)
class Standing:
    """An agent's mean points a hand over its opponents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval
    behind: float | None = None  # the gap to the best agent; None in a round robin
    behind_ci: Interval | None = None  # All agents' intervals hold at once.
    # These are the opponents whose matches were taken from the results file.
    reused: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """The standings and the matches of a tournament."""

    standings: list[Standing]  # the best first
    matches: list[MatchResult]
    against: list[str]  # the fixed opponents; empty in a round robin

    def between(self, agent: str, opponent: str) -> Estimate:
        """Return `agent`'s points a hand against `opponent`."""
        if (agent, opponent) not in self._results_by_pair:
            raise EuchreError(f"{agent} did not play {opponent}")
        return self._results_by_pair[agent, opponent]

    def cross_table(self) -> dict[str, dict[str, Estimate | None]]:
        """Return `between` by agent and opponent, in the order of the standings.

        The diagonal of a round robin is None.
        """
        names = [standing.agent for standing in self.standings]
        opponents = self.against or names
        return {
            name: {opponent: self._results_by_pair.get((name, opponent)) for opponent in opponents}
            for name in names
        }

    @cached_property
    def _results_by_pair(self) -> dict[tuple[str, str], Estimate]:
        return _index_by_pair(self.matches)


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
    """Play a round robin: every pair plays a match of `games` or `hands` on deals of its own.

    With opponents to play `against`, each agent meets only those, and all matches have the same
    deals. The JSON file `results` then keeps each match whose players all have fingerprints, and
    a match that it holds is not played again.
    """
    if isinstance(against, str):
        against = [against]
    _check_entrant_count(len(agents), is_gauntlet=bool(against))
    if results and not against:
        raise EuchreError(
            "a results file keeps only matches against fixed opponents: name those with --against"
        )
    path = Path(results) if results else None
    with (
        open_result_cache(path, games=games, hands=hands, seed=seed, rules=rules) as cache,
        open_agents(*agents, *against, timeout=timeout) as players,
    ):
        entrants = _by_unique_name(players[: len(agents)])
        opponents = _by_unique_name(players[len(agents) :])
        if opponents:
            matches, standings = _play_gauntlet(entrants, opponents, cache, threads, progress)
        else:
            matches = []
            pairs = list(combinations(entrants, 2))
            for number, (a, b) in enumerate(pairs):
                match = evaluate(
                    entrants[a],
                    entrants[b],
                    games=games,
                    hands=hands,
                    rules=cache.rules,
                    seed=child_seed(cache.seed, number),
                    threads=threads,
                    progress=sub_progress(progress, number, len(pairs)),
                )
                matches.append(_renamed(match, a, b))
            standings = _round_robin_standings(matches, list(entrants))
    return Tournament(
        rules=cache.rules,
        seed=cache.seed,
        agents={agent.name: agent for match in matches for agent in match.agents.values()},
        standings=sorted(standings, key=lambda standing: -standing.points_per_hand),
        matches=matches,
        against=list(opponents),
    )


def _check_entrant_count(count: int, is_gauntlet: bool) -> None:
    if is_gauntlet and not 1 <= count <= MAX_GAUNTLET_ENTRANTS:
        raise EuchreError(f"a tournament takes 1 to {MAX_GAUNTLET_ENTRANTS:,} agents, not {count}")
    if not is_gauntlet and not 2 <= count <= MAX_ROUND_ROBIN_ENTRANTS:
        raise EuchreError(
            f"a round robin takes 2 to {MAX_ROUND_ROBIN_ENTRANTS} agents, not {count}. With fixed "
            f"opponents (--against), a tournament takes 1 to {MAX_GAUNTLET_ENTRANTS:,}"
        )


def _by_unique_name(players: Sequence[Agent]) -> dict[str, Agent]:
    """Tell players of one name apart by their places in the list, as in `policy #2`."""
    name_counts = Counter(player.name for player in players)
    entries = Counter(map(id, players))
    named: dict[str, Agent] = {}
    for place, player in enumerate(players, 1):
        if entries[id(player)] > 1:
            raise EuchreError(f"{player.name} is entered twice")
        name = player.name
        if name_counts[name] > 1:
            while name in name_counts or name in named:
                name += f" #{place}"
        named[name] = player
    return named


def _play_gauntlet(
    entrants: dict[str, Agent],
    opponents: dict[str, Agent],
    cache: ResultCache,
    threads: int | None,
    progress: ProgressCallback | None,
) -> tuple[list[MatchResult], list[Standing]]:
    ambiguous_keys = _ambiguous_keys([*entrants.values(), *opponents.values()])
    matches = []
    results: dict[str, list[BlockedMatch]] = {name: [] for name in entrants}
    reused_opponents: dict[str, list[str]] = {name: [] for name in entrants}
    pairs = list(product(entrants, opponents))
    for number, (a, b) in enumerate(pairs):
        keys = {cache_key(entrants[a]), cache_key(opponents[b])}
        result, reused = cache.play(
            entrants[a],
            opponents[b],
            reusable=keys.isdisjoint(ambiguous_keys),
            threads=threads,
            progress=sub_progress(progress, number, len(pairs)),
        )
        matches.append(_renamed(result.match, a, b))
        results[a].append(result)
        if reused:
            reused_opponents[a].append(b)

    standings = []
    gaps = gaps_to_best(list(results.values()))
    for (name, own), gap in zip(results.items(), gaps, strict=True):
        # The mean of one match is that match's result, so it has the same interval.
        mean = _points_of(own[0].match) if len(own) == 1 else paired_mean(own)
        standings.append(Standing(name, *mean, *gap, reused_opponents[name]))
    return matches, standings


def _ambiguous_keys(players: Iterable[Agent]) -> set[str | None]:
    """Return the keys of different players that have the same name and declared fingerprint."""
    declaring = {id(player): player for player in players if player.declares_fingerprint}
    key_counts = Counter(map(cache_key, declaring.values()))
    return {key for key, count in key_counts.items() if count > 1}


def _round_robin_standings(matches: list[MatchResult], names: list[str]) -> list[Standing]:
    results_by_pair = _index_by_pair(matches)
    standings = []
    for name in names:
        results = [results_by_pair[name, opponent] for opponent in names if opponent != name]
        standings.append(Standing(name, *_independent_mean(results)))
    return standings


def _independent_mean(results: list[Estimate]) -> Estimate:
    """Average the results of matches on different deals, whose margins add in quadrature."""
    if len(results) == 1:
        return results[0]
    margin = math.hypot(*(result.margin for result in results)) / len(results)
    return Estimate.around(fmean(result.value for result in results), margin)


def _index_by_pair(matches: list[MatchResult]) -> dict[tuple[str, str], Estimate]:
    """Return each match's points a hand from both sides, by the names of agent and opponent."""
    played = {}
    mirrored = {}
    for match in matches:
        a = match.agents["a"].name
        b = match.agents["b"].name
        low, high = match.points_per_hand_ci
        played[a, b] = _points_of(match)
        mirrored[b, a] = Estimate(-match.points_per_hand, (-high, -low))
    # A gauntlet may hold a pair in both orders, and then each order keeps its own match.
    return mirrored | played


def _points_of(match: MatchResult) -> Estimate:
    return Estimate(match.points_per_hand, match.points_per_hand_ci)


def _renamed(match: MatchResult, a: str, b: str) -> MatchResult:
    names = {"a": a, "b": b, "partner_a": a, "partner_b": b}
    agents = {role: replace(agent, name=names[role]) for role, agent in match.agents.items()}
    return replace(match, agents=agents)
