"""Playing the suite."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent
from euchre_agents.specs import AgentLike, as_built_in, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.luck.adjuster import LuckAdjuster
from euchre_evaluation.luck.departures import STAGES
from euchre_evaluation.luck.known_table import has_known_policy
from euchre_evaluation.luck.result import LuckAdjustedResult
from euchre_evaluation.matches.boards import Watcher
from euchre_evaluation.matches.comparisons import paired_mean
from euchre_evaluation.matches.failures import Disqualification, disqualification
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.provenance import identities, label_of
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.stopping import LEAST_BOARDS
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.progress import ProgressCallback, sub_progress
from euchre_evaluation.stats import FIGURES, StyleCounter
from euchre_evaluation.suite.budget import Budget, board_seconds
from euchre_evaluation.suite.definition import (
    BASELINE,
    CLAIM_OPPONENT,
    OPPONENTS,
    PARTNERS,
    TOTAL_TIME_SHARE,
    VERSION,
    Section,
    suite_for,
)
from euchre_evaluation.suite.result import Benchmark, OpponentResult, PartnerResult, TableFigure
from euchre_evaluation.timing import seconds_per_decision
from euchre_evaluation.verification import verdict

_TIMING_SECONDS = 0.5
_OTHERS_TIMING_SECONDS = 0.01  # The other players' times only size the batches.
# Luck adjustment spends milliseconds on a hand, so it pays only if a decision takes this long.
_SLOW_SECONDS = 0.001
_LONG_MINUTES = 5  # A suite that is expected to take longer is announced.
_LEAST_HANDS = Size(LEAST_BOARDS, whole_games=False)

log = logging.getLogger("euchre")


def benchmark(
    agent: AgentLike,
    *,
    minutes: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> Benchmark:
    """Play the standard suite: against seven opponents, beside five partners, and in self-play.

    docs/methods/evaluation.md#suite-1 lists its matches. Agents that get the same `seed` get the
    same deals.

    With `minutes`, each match stops when it has used its share of the time that is left. The match
    against `heuristic` is played first, and has 30% of the time. The minutes start after compiling
    and after the agent has been timed. That timing decides the form of a shortened match:

    - If a decision takes a millisecond or more, the match is luck-adjusted, and the report marks it
      with `*`. Those against `pimc` and `random` never are, as the first has no known policy and
      the second is about games won.
    - With time for fewer than four games, single hands at 0-0 are played instead. There is then no
      win rate, and no play to the score.
    - If even four hands a match would take too long, the error says how many minutes are needed.

    The sizes depend on the machine's speed, so a seed does not repeat such a run exactly.
    """
    (result,) = benchmark_each(
        [agent], minutes=minutes, seed=seed, threads=threads, timeout=timeout, progress=progress
    )
    return result


def benchmark_each(
    agents: Sequence[AgentLike],
    *,
    minutes: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
    on_failure: Callable[[Disqualification], object] | None = None,
) -> Iterator[Benchmark]:
    """Yield the `benchmark` of each of `agents` as it finishes. All get the same deals.

    `minutes` is for each agent. If an agent fails, or is too slow for it, `on_failure` is told and
    the others go on. Without it, the error is raised. An agent that cannot be loaded is refused
    before anything is played.
    """
    if minutes is not None and not (isinstance(minutes, Real) and 0 < minutes < math.inf):
        raise EuchreError(f"minutes must be a number above 0, not {minutes!r}")
    seed = seed_or_random(seed)
    cores = thread_count(threads)
    names = list(dict.fromkeys([*OPPONENTS, *PARTNERS]))
    # All the agents are loaded first, so that a mistyped name is refused at once.
    with (
        open_agents(*agents, timeout=timeout) as loaded,
        open_agents(*map(as_built_in, names)) as opened,
    ):
        others = dict(zip(names, opened, strict=True))
        if minutes is not None:
            _compile(others, cores)
        for number, agent in enumerate(loaded):
            own_progress = sub_progress(progress, number, len(loaded))
            try:
                result = _Run(agent, others, minutes, seed, cores, own_progress).benchmark()
            except EuchreError as error:
                if on_failure is None:
                    raise
                on_failure(disqualification(label_of(agents[number]), error))
            else:
                yield result


def _compile(others: Mapping[str, Agent], cores: int) -> None:
    """Play a few hands of each kind of match, so that no section spends its time on compiling."""
    stand_in = others["novice"]
    for opponent in (others[BASELINE], others["pimc"], others["champion-v2"]):
        play(Match(stand_in, opponent, Size.games(2), seed=0), threads=cores)
        if has_known_policy(opponent):
            match = Match(stand_in, opponent, Size.hands(4), seed=0, partner_a=opponent)
            play(match, [LuckAdjuster(match, None, cores)], threads=cores)


class _Run:
    """One agent's way through the suite."""

    def __init__(
        self,
        agent: Agent,
        others: Mapping[str, Agent],
        minutes: float | None,
        seed: int,
        cores: int,
        progress: ProgressCallback | None,
    ) -> None:
        self._agent = agent
        self._others = others
        self._minutes = minutes
        self._seed = seed
        self._cores = cores
        self._progress = progress or (lambda _: None)
        self._suite = suite_for(agent, others, seed)
        self._timing = seconds_per_decision(agent, _TIMING_SECONDS)
        decision_seconds = {
            other: seconds_per_decision(other, _OTHERS_TIMING_SECONDS).value
            for other in others.values()
        }
        decision_seconds[agent] = self._timing.value
        self._check_time(decision_seconds)
        self._budget = Budget(math.inf if minutes is None else 60 * minutes, decision_seconds)

    def benchmark(self) -> Benchmark:
        # The headline comes first. The quick sections then leave their spare time to the slow ones.
        opponents = {BASELINE: self._against(BASELINE)}
        partners = {name: self._beside(name) for name in PARTNERS}
        figures, figures_games = self._self_play()
        opponents |= {name: self._against(name) for name in OPPONENTS if name != BASELINE}
        diagnosis = self._play_adjusted(*self._suite.diagnosis)
        return Benchmark(
            rules=DEFAULT_RULES,
            seed=self._seed,
            agents=identities({"agent": self._agent, **self._others}),
            suite=VERSION,
            minutes=self._minutes,
            opponents={name: opponents[name] for name in OPPONENTS},
            verdict=verdict(opponents[CLAIM_OPPONENT].win_rate_ci),
            partners=partners,
            parts={stage: diagnosis.parts[stage] for stage in STAGES},
            parts_hands=diagnosis.hands,
            figures=figures,
            figures_games=figures_games,
            seconds_per_decision=self._timing.value,
            seconds_per_decision_ci=self._timing.ci,
        )

    def _against(self, name: str) -> OpponentResult:
        section, match = self._suite.opponents[name]
        if self._budget.boards_that_fit(section, match) < LEAST_BOARDS:
            match = replace(match, size=replace(match.size, whole_games=False))
        # The claim is about games won, and a luck-adjusted match has time for fewer of those.
        can_adjust = name != CLAIM_OPPONENT and has_known_policy(self._others[name])
        adjusted = can_adjust and self._adjusting_pays(section, match)
        result: MatchResult
        if adjusted:
            result = self._play_adjusted(section, match)
        else:
            result = self._play(section, match).result
        return OpponentResult(
            *result.points,
            win_rate=result.win_rate,
            win_rate_ci=result.win_rate_ci,
            games=result.games,
            hands=result.hands,
            luck_adjusted=adjusted,
        )

    def _beside(self, name: str) -> PartnerResult:
        """The agent's gain over the baseline, when each plays with this partner."""
        section, match = self._suite.partners[name]
        if self._adjusting_pays(section, match):
            adjusted = self._play_adjusted(section, match)
            return PartnerResult(
                adjusted.gain, adjusted.gain_ci, adjusted.hands, luck_adjusted=True
            )
        tally = self._play(section, match)
        hands = tally.result.hands
        baseline_match = replace(match, a=self._others[BASELINE], size=Size.hands(hands))
        gain = paired_mean([tally], minus=[play(baseline_match, threads=self._cores)])
        return PartnerResult(*gain, hands, luck_adjusted=False)

    def _self_play(self) -> tuple[dict[str, TableFigure], int]:
        """Return the figures of the agent's style, and the number of games that they are from."""
        section, match = self._suite.self_play
        if self._budget.boards_that_fit(section, match) < LEAST_BOARDS:
            self._budget.skip(section)
            return {}, 0
        counter = StyleCounter()
        tally = self._play(section, match, [counter])
        figures = {
            name: TableFigure(*estimate, FIGURES[name].club_table)
            for name, estimate in counter.figures().items()
        }
        return figures, tally.result.games

    def _adjusting_pays(self, section: Section, match: Match) -> bool:
        is_shortened = self._budget.boards_that_fit(section, match) < match.size.boards
        return is_shortened and self._timing.value >= _SLOW_SECONDS

    def _play_adjusted(self, section: Section, match: Match) -> LuckAdjustedResult:
        adjuster = LuckAdjuster(match, None, self._cores)
        return adjuster.result(self._play(section, match, [adjuster]))

    def _play(self, section: Section, match: Match, watchers: Sequence[Watcher] = ()) -> Tally:
        done = self._budget.fraction_done
        share = section.time_share / TOTAL_TIME_SHARE
        return play(
            match,
            watchers,
            self._budget.start(section, match),
            threads=self._cores,
            progress=lambda fraction: self._progress(done + share * fraction),
        )

    def _check_time(self, decision_seconds: Mapping[Agent, float]) -> None:
        """Refuse a limit that even the shortest matches would exceed, and announce a long suite."""

        def minutes_for(matches: Sequence[Match]) -> float:
            seconds = (each.size.boards * board_seconds(each, decision_seconds) for each in matches)
            return sum(seconds) / 60

        matches = self._suite.matches
        least_minutes = minutes_for([replace(match, size=_LEAST_HANDS) for match in matches])
        full_minutes = minutes_for(matches)
        if self._minutes is not None and least_minutes > self._minutes:
            raise EuchreError(
                f"{self._agent.name} needs about {least_minutes:.2g} minutes for the shortest "
                "matches: give more minutes"
            )
        if self._minutes is None and full_minutes > _LONG_MINUTES:
            log.warning(
                "The full suite takes about %.0f core-minutes for %s. --minutes shortens it.",
                full_minutes,
                self._agent.name,
            )
