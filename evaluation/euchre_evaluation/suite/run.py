"""Playing the suite."""

import logging
import math
from collections.abc import Mapping
from functools import partial
from numbers import Real
from time import monotonic

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.core.state import SEATS, TEAMS
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.luck.departures import STAGES
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.match import ProgressCallback, evaluate
from euchre_evaluation.matches.paired import BlockedMatch, BlockTotals, paired_mean
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.results import LuckAdjustedResult
from euchre_evaluation.matches.stats import FIGURES, table_stats
from euchre_evaluation.matches.timing import seconds_per_decision
from euchre_evaluation.matches.verification import CLAIM
from euchre_evaluation.suite.budget import HANDS_PER_GAME, LEAST_HANDS, Adjust, Budget
from euchre_evaluation.suite.definition import (
    BASELINE,
    CLAIM_OPPONENT,
    DIAGNOSIS,
    OPPONENTS,
    PARTNERS,
    SELF_PLAY,
    TOTAL_TIME_SHARE,
    VERSION,
    Section,
)
from euchre_evaluation.suite.result import (
    Benchmark,
    OpponentResult,
    PartnerResult,
    TableFigure,
    Verdict,
)

_TIMING_SECONDS = 0.5
_LEAST_GAMES = 2 * TEAMS  # With time for fewer, single hands are played.
_LONG_MINUTES = 5  # A suite that is expected to take longer is announced.
_OPPONENT_STREAM, _PARTNER_STREAM, _DIAGNOSIS_STREAM, _SELF_PLAY_STREAM = range(4)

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

    With `minutes`, the matches are shortened to take about that long in all, and are luck-adjusted
    where that gives narrower intervals. Agents that get the same `seed` get the same deals.
    """
    if minutes is not None and not (isinstance(minutes, Real) and 0 < minutes < math.inf):
        raise EuchreError(f"minutes must be a number above 0, not {minutes!r}")
    seed = seed_or_random(seed)
    cores = thread_count(threads)
    start = monotonic()
    names = list(dict.fromkeys([*OPPONENTS, *PARTNERS]))
    with open_agents(agent, timeout=timeout) as (rated,), open_agents(*names) as opened:
        others = dict(zip(names, opened, strict=True))
        timing = seconds_per_decision(rated, _TIMING_SECONDS)
        seconds = math.inf if minutes is None else 60 * minutes - (monotonic() - start)
        budget = Budget(seconds, rated, timing.value, cores)
        _check_time(rated, budget, minutes)

        suite = _Suite(rated, others, budget, seed, cores, progress)
        # The longest sections come last, by when the budget knows the true speed.
        partners = {name: suite.beside(name) for name in PARTNERS}
        figures = suite.self_play()
        parts = suite.diagnosis()
        by_time = sorted(OPPONENTS, key=lambda name: OPPONENTS[name].time_share)
        played = {name: suite.against(name) for name in by_time}
        return Benchmark(
            rules=DEFAULT_RULES,
            seed=seed,
            agents=identities({"agent": rated} | others),
            suite=VERSION,
            minutes=minutes,
            opponents={name: played[name] for name in OPPONENTS},
            verdict=_verdict(played[CLAIM_OPPONENT].win_rate_ci),
            partners=partners,
            parts=parts,
            figures=figures,
            seconds_per_decision=timing.value,
            seconds_per_decision_ci=timing.ci,
        )


class _Suite:
    """Plays each section for one agent, at the size that the budget allows."""

    def __init__(
        self,
        agent: Agent,
        others: Mapping[str, Agent],
        budget: Budget,
        seed: int,
        cores: int,
        progress: ProgressCallback | None,
    ) -> None:
        self._agent = agent
        self._others = others
        self._baseline = others[BASELINE]
        self._budget = budget
        self._seed = seed
        self._cores = cores
        self._progress = progress or (lambda _: None)

    def against(self, name: str) -> OpponentResult:
        section = OPPONENTS[name]
        opponent = self._others[name]
        progress = self._section_progress(section)
        # The claim is about games won, and a luck-adjusted match has time for fewer of those.
        adjust: Adjust = "never" if name == CLAIM_OPPONENT else "if it pays"
        plan = self._budget.plan(section, section.size * HANDS_PER_GAME, TEAMS, opponent, adjust)
        games = _even(min(section.size, plan.hands / HANDS_PER_GAME))
        whole_games = games >= _LEAST_GAMES
        match = evaluate(
            self._agent,
            opponent,
            games=games if whole_games else None,
            hands=None if whole_games else _even(plan.hands),
            luck_adjusted=plan.luck_adjusted,
            seed=child_seed(self._seed, _OPPONENT_STREAM, list(OPPONENTS).index(name)),
            threads=self._cores,
            progress=progress,
        )
        return OpponentResult(
            match.points_per_hand,
            match.points_per_hand_ci,
            match.win_rate,
            match.win_rate_ci,
            match.games,
            match.hands,
            plan.luck_adjusted,
        )

    def beside(self, name: str) -> PartnerResult:
        """The agent's gain over the baseline, when each plays with this partner."""
        section = PARTNERS[name]
        partner = self._others[name]
        progress = self._section_progress(section)
        plan = self._budget.plan(section, section.size, 1, partner)
        hands = _even(min(section.size, plan.hands))
        play = partial(
            evaluate,
            b=self._baseline,
            partner_a=partner,
            hands=hands,
            seed=child_seed(self._seed, _PARTNER_STREAM, list(PARTNERS).index(name)),
            threads=self._cores,
        )
        if plan.luck_adjusted:
            adjusted = play(self._agent, luck_adjusted=True, progress=progress)
            assert isinstance(adjusted, LuckAdjustedResult)
            return PartnerResult(adjusted.gain, adjusted.gain_ci, hands, luck_adjusted=True)

        def in_blocks(agent: Agent, progress: ProgressCallback | None = None) -> BlockedMatch:
            totals = BlockTotals(hands // TEAMS)
            return totals.with_match(play(agent, watchers=[totals], progress=progress))

        gain = paired_mean([in_blocks(self._agent, progress)], minus=[in_blocks(self._baseline)])
        return PartnerResult(*gain, hands, luck_adjusted=False)

    def diagnosis(self) -> dict[str, Points]:
        """The agent's gain over the baseline at each stage of a hand."""
        progress = self._section_progress(DIAGNOSIS)
        plan = self._budget.plan(DIAGNOSIS, DIAGNOSIS.size, TEAMS, self._baseline, "always")
        adjusted = evaluate(
            self._agent,
            self._baseline,
            hands=_even(min(DIAGNOSIS.size, plan.hands)),
            luck_adjusted=True,
            seed=child_seed(self._seed, _DIAGNOSIS_STREAM),
            threads=self._cores,
            progress=progress,
        )
        assert isinstance(adjusted, LuckAdjustedResult)
        return {stage: adjusted.parts[stage] for stage in STAGES}

    def self_play(self) -> dict[str, TableFigure]:
        progress = self._section_progress(SELF_PLAY)
        plan = self._budget.plan(SELF_PLAY, SELF_PLAY.size * HANDS_PER_GAME, SEATS)
        games = int(min(SELF_PLAY.size, plan.hands / HANDS_PER_GAME))
        if games < 2:
            return {}
        seed = child_seed(self._seed, _SELF_PLAY_STREAM)
        stats = table_stats(self._agent, games, seed=seed, threads=self._cores, progress=progress)
        return {
            name: TableFigure(*estimate, FIGURES[name].club_table)
            for name, estimate in stats.figures.items()
        }

    def _section_progress(self, section: Section) -> ProgressCallback:
        """The callback for the section that is planned next."""
        done = self._budget.fraction_done
        share = section.time_share / TOTAL_TIME_SHARE
        return lambda fraction: self._progress(done + share * fraction)


def _check_time(agent: Agent, budget: Budget, minutes: float | None) -> None:
    """Refuse a limit that even the shortest matches would exceed, and announce a long suite."""
    if minutes is not None:
        seats = TEAMS * (len(OPPONENTS) + 1) + len(PARTNERS)
        least_minutes = budget.seconds_for(seats * LEAST_HANDS) / 60
        if least_minutes > minutes:
            raise EuchreError(
                f"{agent.name} needs about {least_minutes:.2g} minutes for the shortest matches: "
                "give more minutes"
            )
        return
    games = TEAMS * sum(section.size for section in OPPONENTS.values()) + SEATS * SELF_PLAY.size
    hands = TEAMS * DIAGNOSIS.size + sum(section.size for section in PARTNERS.values())
    full_minutes = budget.seconds_for(games * HANDS_PER_GAME + hands) / 60
    if full_minutes > _LONG_MINUTES:
        log.warning(
            "The full suite will take about %.0f minutes for %s. --minutes shortens it.",
            full_minutes,
            agent.name,
        )


def _even(count: float) -> int:
    """Round down to whole boards."""
    return int(count) // TEAMS * TEAMS


def _verdict(win_rate_ci: Interval | None) -> Verdict:
    low, high = win_rate_ci or (0, 1)
    if low >= CLAIM:
        return "holds"
    return "fails" if high < CLAIM else "unclear"
