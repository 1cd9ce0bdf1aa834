"""Running a tournament."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent, AgentError, checked_timeout
from euchre_agents.specs import AgentLike, open_agents, spec_key
from euchre_env._support.outputs import write_all
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import Size
from euchre_evaluation.matches.provenance import AgentIdentity, label_of, unique_names
from euchre_evaluation.matches.store import open_store
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.progress import ProgressCallback
from euchre_evaluation.timing import seconds_per_decision
from euchre_evaluation.tournaments.entrants import Entrants, require_distinct
from euchre_evaluation.tournaments.pairings import Pairing, against_opponents, round_robin
from euchre_evaluation.tournaments.result import CrossPlay, Standing, Tournament, replay_note
from euchre_evaluation.tournaments.schedule import Outcome, Schedule
from euchre_evaluation.tournaments.standings import (
    paired_standings,
    round_robin_standings,
    summarize_cross_play,
)

MAX_ROUND_ROBIN_ENTRANTS = 32
MAX_GAUNTLET_ENTRANTS = 1000
CROSS_PLAY_OPPONENT = "builtin:heuristic"
_TIMING_SECONDS = 0.02

_Results = Mapping[Pairing, Outcome]

log = logging.getLogger("euchre")


def tournament(
    agents: Sequence[AgentLike],
    *,
    against: Sequence[AgentLike] = (),
    cross_play: bool = False,
    results: str | Path | None = None,
    assume_unchanged: bool = False,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> Tournament:
    """Play a round robin: every pair plays a match of `games` or `hands` on deals of its own.

    Those deals depend on the seed and on who the two are. It takes up to 32 agents.

    With `against`, each of up to 1,000 agents meets only those opponents, and every match has the
    deals that `evaluate` plays with the same seed. With `cross_play`, each of up to 32 agents
    partners every other and itself on those deals, by default against `heuristic`.

    An agent that fails or cannot be loaded is disqualified, and the rest finish. All its matches
    count for nobody, including those that it had finished. A fault of a fixed opponent stops the
    tournament, and so does a spec of no known form, such as a mistyped built-in name. If agents run
    in processes of their own, as many matches as there are cores are played at once.

    The JSON file `results` keeps every match, and the seed. If it cannot be written, the tournament
    goes on, and the `OutputError` has its `result`.
    """
    if isinstance(against, str):
        against = [against]
    if cross_play and not against:
        against = [CROSS_PLAY_OPPONENT]
    _check_entrant_count(len(agents), is_gauntlet=bool(against) and not cross_play)
    require_distinct(against)
    size = Size.of(games, hands)
    rules = Rules.of(rules)
    cores = thread_count(threads)
    timeout = checked_timeout(timeout)
    path = Path(results) if results else None
    with ExitStack() as stack:
        store = stack.enter_context(
            open_store(path, size, seed, rules, assume_unchanged=assume_unchanged)
        )
        fixed = stack.enter_context(open_agents(*against, timeout=timeout))
        opponents = dict(zip(unique_names([agent.name for agent in fixed]), fixed, strict=True))
        entrants = Entrants(
            stack, agents, dict(zip(map(spec_key, against), fixed, strict=True)), timeout
        )
        opponent_labels = unique_names(list(map(label_of, against)))
        store.introduce(dict(zip(fixed, opponent_labels, strict=True)) | entrants.labels)

        if opponents:
            pairings = list(
                against_opponents(entrants.agents, opponents, cross_play, size, store.seed, rules)
            )
        else:
            pairings = list(round_robin(entrants.agents, size, store.seed, rules))
        replayed = sum(store.withholds(pairing.match) for pairing in pairings)
        if replayed:
            log.info(replay_note(replayed))
        played = Schedule(entrants, fixed, store, cores, progress).play(pairings)

        result = _summarize(played, entrants, opponents, cross_play, store.seed, rules)
        result = replace(result, replayed=replayed)
        write_all([store.save], result)
    return result


def _summarize(
    played: _Results,
    entrants: Entrants,
    opponents: Mapping[str, Agent],
    cross_play: bool,
    seed: int,
    rules: Rules,
) -> Tournament:
    matches = [pairing.named(tally.result) for pairing, (tally, _) in played.items()]
    summary = None
    standings: list[Standing] = []
    if cross_play:
        summary, standings = _cross_play_standings(played)
    elif opponents:
        standings = _gauntlet_standings(played)
    elif matches:
        standings = round_robin_standings(matches, entrants.agents)
    reused = _reused_names(played, by_partner=cross_play)
    times = {name: _time(agent, rules) for name, agent in entrants.agents.items()}
    standings = [
        replace(row, reused=reused[row.agent], seconds_per_decision=times[row.agent])
        for row in standings
    ]
    return Tournament(
        rules=rules,
        seed=seed,
        agents={
            name: AgentIdentity(name, agent.fingerprint)
            for name, agent in {**entrants.agents, **opponents}.items()
        },
        standings=standings,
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


def _gauntlet_standings(played: _Results) -> list[Standing]:
    by_agent: dict[str, list[Tally]] = defaultdict(list)
    for pairing, (tally, _) in played.items():
        by_agent[pairing.a].append(tally)
    return paired_standings(by_agent) if by_agent else []


def _cross_play_standings(played: _Results) -> tuple[CrossPlay | None, list[Standing]]:
    cells: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for pairing, (tally, _) in played.items():
        first, second = pairing.entrants
        cells[first][second].append(tally)
        if first != second:
            cells[second][first].append(tally)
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
