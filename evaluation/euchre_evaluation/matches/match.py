"""Playing one duplicate match between two teams, and estimating its result with intervals."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from euchre_agents.agent import DEFAULT_TIMEOUT, MAX_BATCH_SIZE, Agent
from euchre_agents.pool import Player, Pool, open_players
from euchre_agents.specs import AgentLike
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError, whole_number
from euchre_evaluation.matches.duplicate import UNFINISHED, WON, Boards, Duplicate
from euchre_evaluation.matches.hands import largest_swing, max_hand_points
from euchre_evaluation.matches.intervals import (
    Estimate,
    Points,
    RunningSums,
    confidence_sequence_factor,
)
from euchre_evaluation.matches.luck_adjusted import (
    ADJUSTED,
    GAIN,
    PARTS,
    LuckAdjuster,
    estimate_part,
)
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.results import REFERENCE, LuckAdjustedResult, MatchResult, StopReason

DEFAULT_GAMES = 2000
DEFAULT_ADJUSTED_HANDS = 2000
MAX_COUNT = 10**10
DEFAULT_MARGIN = 0.01
ROLES = ("a", "b", "partner_a", "partner_b")

# A match that may stop early has its first interim analysis after this many boards.
_FIRST_ANALYSIS = 30
_ANALYSIS_GROWTH = 1.1
# A luck-adjusted match pauses after about this many hands, to show progress and heed Ctrl-C.
_ADJUSTED_BATCH_HANDS = 256
_HANDS_PER_GAME = 10

ProgressCallback = Callable[[float], None]  # It is told the fraction of the work that is done.


def sub_progress(
    progress: ProgressCallback | None, number: int, parts: int
) -> ProgressCallback | None:
    """Return the callback for part `number`, counted from 0, of work that has equal `parts`."""
    if progress is None:
        return None
    return lambda fraction: progress((number + fraction) / parts)


class Watcher(ABC):
    """An observer of a match. It is shown every batch of boards, in order."""

    needs_hands = False  # whether it reads `Boards.every_hand`

    @abstractmethod
    def see(self, boards: Boards) -> None:
        """Take in one batch."""


def evaluate(
    a: AgentLike,
    b: Pool,
    *,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    partner_a: Pool | None = None,
    partner_b: Pool | None = None,
    luck_adjusted: bool = False,
    reference: AgentLike | None = None,
    until_clear: bool = False,
    margin: float = DEFAULT_MARGIN,
    threads: int | None = None,
    batch_size: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    watchers: Sequence[Watcher] = (),
    progress: ProgressCallback | None = None,
) -> MatchResult:
    """Play `a` against `b` in duplicate, over whole `games` or over single `hands` at 0-0.

    Both counts include the two tables. `threads` and `batch_size` change only the speed.
    `b` and the partners may be pools, from which each deal draws a member for both its tables.
    Without a `seed`, a fresh one is drawn and reported in the result.
    With `until_clear`, the count is only a limit: the match stops once the interval of the points
    excludes zero or is within `margin`, and the intervals are widened to allow for that.
    With `luck_adjusted`, the result is a `LuckAdjustedResult`, which values A's departures from the
    policy `reference`. The default size is then 2,000 single hands.
    """
    if reference is not None and not luck_adjusted:
        raise EuchreError("a reference is only for a luck-adjusted rating")
    if luck_adjusted and games is None and hands is None:
        hands = MAX_COUNT if until_clear else DEFAULT_ADJUSTED_HANDS
    boards = board_count(games, hands, MAX_COUNT if until_clear else DEFAULT_GAMES)
    rules = Rules.of(rules)
    seed = seed_or_random(seed)
    if not margin > 0:
        raise EuchreError(f"margin must be above 0, not {margin}")
    if batch_size is not None:
        whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE)
    if partner_a is None:
        partner_a = a
    if partner_b is None:
        partner_b = b

    analyses = _interim_analyses(boards) if until_clear else []
    stop_reason: StopReason | None = "limit" if until_clear else None
    sums = RunningSums()
    with open_players(a, b, partner_a, partner_b, reference or a, timeout=timeout) as opened:
        *players, reference_agent = opened
        if not (isinstance(players[0], Agent) and isinstance(reference_agent, Agent)):
            raise EuchreError("only a partner or an opponent can be a pool")
        keep_hands = luck_adjusted or any(watcher.needs_hands for watcher in watchers)
        match = Duplicate(players, rules, seed, whole_games=hands is None, keep_hands=keep_hands)
        adjuster = None
        if luck_adjusted:
            given_reference = None if reference is None else reference_agent
            adjuster = LuckAdjuster(match, given_reference, thread_count(threads))
            batch_size = batch_size or _adjusted_batch_size(match)
        with closing(match.play(boards, threads, batch_size, analyses)) as batches:
            for batch in batches:
                _add_batch(sums, batch, adjuster)
                for watcher in watchers:
                    watcher.see(batch)
                fraction_done = sums.samples / boards
                if until_clear:
                    points = _estimate_points(sums, rules, sequential=True, adjusted=luck_adjusted)
                    # The margin shrinks with the square root of the number of boards.
                    clear_margin = max(margin, abs(points.value))
                    fraction_done = max(fraction_done, (clear_margin / points.margin) ** 2)
                    may_stop = sums.samples in analyses or sums.samples == boards
                    if may_stop and fraction_done > 1:
                        stop_reason = "sign" if abs(points.value) > points.margin else "margin"
                        break
                if progress:
                    progress(min(fraction_done, 1))
    result = _match_result(match, sums, stop_reason)
    return _adjusted_result(result, sums, adjuster.reference) if adjuster else result


def board_count(
    games: int | None,
    hands: int | None,
    default_games: int = DEFAULT_GAMES,
    hands_name: str = "hands",
) -> int:
    """Check a match's size, and return its number of boards. Errors call `hands` `hands_name`."""
    if games is not None and hands is not None:
        raise EuchreError("give a number of games or a number of hands, not both")
    if hands is None:
        name = "games"
        count = default_games if games is None else games
    else:
        name = hands_name
        count = hands
    count = whole_number(name, count, TEAMS, MAX_COUNT)
    if count % TEAMS:
        raise EuchreError(f"{name} must be even, as every deal is played twice, not {count}")
    return count // TEAMS


def _interim_analyses(boards: int) -> list[int]:
    """Return the numbers of boards after which a match may stop early.

    They are fixed beforehand, so that no result depends on the size of the batches.
    """
    analyses = []
    played = _FIRST_ANALYSIS
    while played < boards:
        analyses.append(played)
        played = round(played * _ANALYSIS_GROWTH)
    return analyses


def _adjusted_batch_size(match: Duplicate) -> int:
    hands_per_board = TEAMS * _HANDS_PER_GAME if match.whole_games else TEAMS
    tables = (agent.tables_at_once for agent in match.agents)
    return min(_ADJUSTED_BATCH_HANDS // hands_per_board, *tables)


def _add_batch(sums: RunningSums, batch: Boards, adjuster: LuckAdjuster | None) -> None:
    adjusted_columns = adjuster.columns(batch) if adjuster else {}
    first_table, second_table = batch.points.T
    sums.add(
        first_table=first_table,
        second_table=second_table,
        points=first_table + second_table,
        hands=batch.hands.sum(1),
        half_wins=batch.half_wins.sum(1),
        unfinished=(batch.half_wins == UNFINISHED).sum(1),
        **adjusted_columns,
    )


def _estimate_points(
    sums: RunningSums, rules: Rules, sequential: bool, adjusted: bool = False
) -> Estimate:
    widening = _widening(sums, sequential)
    if adjusted:
        return estimate_part(sums, ADJUSTED, widening)
    return sums.ratio("points", "hands", largest_swing(rules), widening)


def _estimate_win_rate(sums: RunningSums, sequential: bool) -> Estimate:
    widening = _widening(sums, sequential)
    return sums.proportion("half_wins", maximum=TEAMS * WON, rare_change=WON, widening=widening)


def _widening(sums: RunningSums, sequential: bool) -> float:
    return confidence_sequence_factor(sums.total("hands")) if sequential else 1


def _match_result(
    match: Duplicate, sums: RunningSums, stop_reason: StopReason | None
) -> MatchResult:
    sequential = stop_reason is not None
    limit = max_hand_points(match.rules.lone_march_points)
    points = _estimate_points(sums, match.rules, sequential).within(-limit, limit)
    win_rate = _estimate_win_rate(sums, sequential)

    paired_variance = sums.covariance("points", "points")
    every_board_tied = paired_variance == 0 and points.value == 0
    # Different teams that have tied so far may still differ on a deal that is yet to come.
    if every_board_tied and _same_teams(match.players):
        points = Estimate(0.0, (0.0, 0.0))
        win_rate = Estimate(0.5, (0.5, 0.5))

    whole_games = match.whole_games
    return MatchResult(
        rules=match.rules,
        seed=match.seed,
        agents=identities(dict(zip(ROLES, match.players, strict=True))),
        games=TEAMS * sums.samples if whole_games else 0,
        hands=sums.total("hands"),
        unfinished=sums.total("unfinished") if whole_games else 0,
        win_rate=win_rate.value if whole_games else None,
        win_rate_ci=win_rate.ci if whole_games else None,
        points_per_hand=points.value,
        points_per_hand_ci=points.ci,
        variance_saved=_variance_saved(sums, paired_variance),
        stopped_by=stop_reason,
    )


def _adjusted_result(plain: MatchResult, sums: RunningSums, reference: Agent) -> LuckAdjustedResult:
    widening = _widening(sums, sequential=plain.stopped_by is not None)

    def estimate(name: str) -> Estimate:
        points = estimate_part(sums, name, widening)
        # A very short match has an unbounded interval.
        limit = max(TEAMS * max_hand_points(plain.rules.lone_march_points), abs(points.value))
        return points.within(-limit, limit)

    points = estimate(ADJUSTED)
    gain = estimate(GAIN)
    adjusted = replace(
        plain,
        agents=plain.agents | identities({REFERENCE: reference}),
        points_per_hand=points.value,
        points_per_hand_ci=points.ci,
        variance_saved=_variance_saved(sums, sums.variance_of_units(ADJUSTED)),
    )
    return LuckAdjustedResult(
        **vars(adjusted),
        plain_points_per_hand=plain.points_per_hand,
        plain_points_per_hand_ci=plain.points_per_hand_ci,
        gain=gain.value,
        gain_ci=gain.ci,
        parts={name: Points(*estimate(name)) for name in PARTS},
    )


def _variance_saved(sums: RunningSums, board_variance: float) -> float | None:
    """Compare the variance of a board's result with that of two tables with independent deals."""
    unpaired = sum(sums.covariance(table, table) for table in ("first_table", "second_table"))
    return 1 - board_variance / unpaired if unpaired else None


def _same_teams(players: Sequence[Player]) -> bool:
    a, b, partner_a, partner_b = players
    return _same_agent(a, b) and _same_agent(partner_a, partner_b)


def _same_agent(first: Player, second: Player) -> bool:
    """Whether the two are one object, or have one content hash. A declared label proves nothing."""
    if first is second:
        return True
    if first.declares_fingerprint or second.declares_fingerprint:
        return False
    return first.fingerprint is not None and first.fingerprint == second.fingerprint
