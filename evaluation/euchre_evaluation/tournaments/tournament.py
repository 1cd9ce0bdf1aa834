"""Running a tournament: who plays whom, and on which deals."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent, AgentError, checked_timeout
from euchre_agents.specs import AgentLike, open_agents, spec_key
from euchre_env._support.threads import thread_count
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.intervals import Estimate
from euchre_evaluation.matches.match import ROLES, ProgressCallback
from euchre_evaluation.matches.paired import BlockedMatch
from euchre_evaluation.matches.provenance import AgentIdentity, unique_names
from euchre_evaluation.matches.result_cache import (
    CachedMatch,
    Players,
    cache_key,
    open_result_cache,
)
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.timing import seconds_per_decision
from euchre_evaluation.tournaments.entrants import Entrants, require_distinct
from euchre_evaluation.tournaments.schedule import Pairing, Schedule
from euchre_evaluation.tournaments.standings import (
    CrossPlay,
    Standing,
    Tournament,
    paired_standings,
    round_robin_standings,
    summarize_cross_play,
)

MAX_ROUND_ROBIN_ENTRANTS = 32
MAX_GAUNTLET_ENTRANTS = 1000
CROSS_PLAY_OPPONENT = "heuristic"
_TIMING_SECONDS = 0.02

_Results = Mapping[Pairing, CachedMatch]


def tournament(
    agents: Sequence[AgentLike],
    *,
    against: Sequence[AgentLike] = (),
    cross_play: bool = False,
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

    In a gauntlet, each agent meets only the opponents of `against`, and all matches have the same
    deals. With `cross_play`, every agent also partners every other, by default against `heuristic`.
    The JSON file `results` keeps each match whose players all have fingerprints, and a match that
    it holds is not played again. An agent that fails is disqualified, and the rest finish.
    """
    if isinstance(against, str):
        against = [against]
    if cross_play and not against:
        against = [CROSS_PLAY_OPPONENT]
    _check_entrant_count(len(agents), is_gauntlet=bool(against) and not cross_play)
    require_distinct(against)
    cores = thread_count(threads)
    timeout = checked_timeout(timeout)
    path = Path(results) if results else None
    with ExitStack() as stack:
        cache = stack.enter_context(
            open_result_cache(path, games=games, hands=hands, seed=seed, rules=rules)
        )
        fixed = stack.enter_context(open_agents(*against, timeout=timeout))
        opponents = dict(zip(unique_names([agent.name for agent in fixed]), fixed, strict=True))
        entrants = Entrants(
            stack, agents, dict(zip(map(spec_key, against), fixed, strict=True)), timeout
        )
        if opponents:
            pairings = _common_deal_pairings(entrants.agents, opponents, cross_play, cache.seed)
        else:
            pairings = _round_robin_pairings(entrants.agents, cache.seed)
        played = Schedule(entrants, fixed, cache, cores, progress).play(list(pairings))
        times = {name: _time(agent, cache.rules) for name, agent in entrants.agents.items()}

    matches = [_named(result.match, pairing) for pairing, (result, _) in played.items()]
    summary = None
    standings: list[Standing] = []
    if cross_play:
        summary, standings = _cross_play_standings(played)
    elif opponents:
        standings = _gauntlet_standings(played)
    elif matches:
        standings = round_robin_standings(matches, entrants.agents)
    reused = _reused_names(played, by_partner=cross_play)
    standings = [
        replace(row, reused=reused[row.agent], seconds_per_decision=times[row.agent])
        for row in standings
    ]
    return Tournament(
        rules=cache.rules,
        seed=cache.seed,
        agents={
            name: AgentIdentity(name, agent.fingerprint)
            for name, agent in (entrants.agents | opponents).items()
        },
        standings=sorted(standings, key=lambda standing: -standing.points_per_hand),
        matches=matches,
        against=list(opponents),
        disqualified=entrants.disqualified,
        cross_play=summary,
    )


def _check_entrant_count(count: int, is_gauntlet: bool) -> None:
    if is_gauntlet and not 1 <= count <= MAX_GAUNTLET_ENTRANTS:
        raise EuchreError(f"a tournament takes 1 to {MAX_GAUNTLET_ENTRANTS:,} agents, not {count}")
    if not is_gauntlet and not 2 <= count <= MAX_ROUND_ROBIN_ENTRANTS:
        raise EuchreError(
            f"a round robin takes 2 to {MAX_ROUND_ROBIN_ENTRANTS} agents, not {count}, and so does "
            f"cross-play. With only --against, a tournament takes 1 to {MAX_GAUNTLET_ENTRANTS:,}"
        )


def _time(agent: Agent, rules: Rules) -> float | None:
    """The seconds of a decision, or None if the agent fails while it is timed.

    Such a fault does not disqualify it, because the timing's length differs from run to run.
    """
    try:
        return seconds_per_decision(agent, _TIMING_SECONDS, rules).value
    except AgentError:
        return None


def _round_robin_pairings(agents: Mapping[str, Agent], seed: int) -> Iterator[Pairing]:
    """A pair's deals depend only on who the two are, so they stay when other agents enter."""
    for pair in combinations(agents, 2):
        a, b = _in_stable_order(pair, agents)
        identities = repr([_identity(name, agents) for name in (a, b)])
        digest = hashlib.sha256(identities.encode()).digest()
        players = Players(agents[a], agents[b], agents[a], child_seed(seed, *digest))
        yield Pairing(a, b, a, pair, players)


def _common_deal_pairings(
    agents: Mapping[str, Agent], opponents: Mapping[str, Agent], cross_play: bool, seed: int
) -> Iterator[Pairing]:
    """The first dealer is random, so it does not matter which of a team's seats an agent has."""
    teams = (
        combinations_with_replacement(agents, 2) if cross_play else zip(agents, agents, strict=True)
    )
    for team, b in product(teams, opponents):
        a, partner = _in_stable_order(team, agents)
        yield Pairing(a, b, partner, team, Players(agents[a], opponents[b], agents[partner], seed))


def _in_stable_order(names: Sequence[str], agents: Mapping[str, Agent]) -> list[str]:
    """Order a pair by who they are, so that a stored match is found in any list of agents."""
    return sorted(names, key=lambda name: _identity(name, agents))


def _identity(name: str, agents: Mapping[str, Agent]) -> str:
    return cache_key(agents[name]) or name


def _gauntlet_standings(played: _Results) -> list[Standing]:
    by_agent: dict[str, list[BlockedMatch]] = defaultdict(list)
    for pairing, (result, _) in played.items():
        by_agent[pairing.a].append(result)
    return paired_standings(by_agent) if by_agent else []


def _cross_play_standings(played: _Results) -> tuple[CrossPlay | None, list[Standing]]:
    cells: dict[str, dict[str, list[BlockedMatch]]] = defaultdict(lambda: defaultdict(list))
    for pairing, (result, _) in played.items():
        first, second = pairing.entrants
        cells[first][second].append(result)
        if first != second:
            cells[second][first].append(result)
    return summarize_cross_play(cells) if len(cells) > 1 else (None, [])


def _reused_names(played: _Results, by_partner: bool) -> dict[str, list[str]]:
    """For each entrant, the opponents or the partners in its matches that came from the file."""
    reused: dict[str, list[str]] = defaultdict(list)
    for pairing, (_, is_reused) in played.items():
        other = pairing.partner if by_partner else pairing.b
        if is_reused and other not in reused[pairing.a]:
            reused[pairing.a].append(other)
            if other in pairing.entrants and other != pairing.a:
                reused[other].append(pairing.a)
    return reused


def _named(match: MatchResult, pairing: Pairing) -> MatchResult:
    """Give the match the tournament's names, and show it from the side of the first entrant."""
    names = {"a": pairing.a, "b": pairing.b, "partner_a": pairing.partner, "partner_b": pairing.b}
    agents = {role: replace(agent, name=names[role]) for role, agent in match.agents.items()}
    named = replace(match, agents=agents)
    is_reversed = pairing.a == pairing.partner != pairing.entrants[0]
    return _from_the_other_side(named) if is_reversed else named


def _from_the_other_side(match: MatchResult) -> MatchResult:
    """Return the same match with A and B exchanged."""
    points = Estimate(match.points_per_hand, match.points_per_hand_ci).negated()
    opposite_roles = ("b", "a", "partner_b", "partner_a")
    agents = dict(zip(ROLES, (match.agents[role] for role in opposite_roles), strict=True))
    other = replace(
        match, agents=agents, points_per_hand=points.value, points_per_hand_ci=points.ci
    )
    if match.win_rate is None or match.win_rate_ci is None:
        return other
    low, high = match.win_rate_ci
    return replace(other, win_rate=1 - match.win_rate, win_rate_ci=(1 - high, 1 - low))
