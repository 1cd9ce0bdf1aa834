"""A duplicate match between two partnerships, and what it shows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from euchre_agents.agent import DEFAULT_TIMEOUT, MAX_BATCH_SIZE
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.engine import EUCHRE_POINTS
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError, whole_number
from euchre_evaluation.matches.duplicate import UNFINISHED, WON, Boards, Duplicate
from euchre_evaluation.matches.hands import most_points
from euchre_evaluation.matches.intervals import (
    Estimate,
    Interval,
    RunningSums,
    widening_for_any_stop,
)
from euchre_evaluation.matches.provenance import AgentIdentity, Result, identities

DEFAULT_GAMES = 2000
MAX_COUNT = 10**10
DEFAULT_MARGIN = 0.01
ROLES = ("a", "b", "partner_a", "partner_b")

_FIRST_LOOK, _LOOK_GROWTH = 30, 1.1  # in boards

Stop = Literal["sign", "margin", "limit"]
ProgressCallback = Callable[[float], None]  # told the share of the work that is done


def sub_progress(
    progress: ProgressCallback | None, number: int, parts: int
) -> ProgressCallback | None:
    """Progress for one of several equal parts of the work."""
    return None if progress is None else lambda share: progress((number + share) / parts)


class Watcher(ABC):
    """Sees every batch of boards of a match, in order."""

    needs_hands = False  # whether it reads `Boards.every_hand`

    @abstractmethod
    def see(self, boards: Boards) -> None:
        """Take in one batch."""


@dataclass(frozen=True, kw_only=True)
class MatchResult(Result):
    """A's result. Counts take in both tables; the figures of games are None for single hands."""

    games: int
    hands: int
    unfinished: int
    win_rate: float | None
    win_rate_ci: Interval | None
    points_per_hand: float
    points_per_hand_ci: Interval
    variance_saved: float | None  # by duplicate, as a share of what independent boards would have
    stopped_by: Stop | None = None  # with `until_clear`

    def __str__(self) -> str:
        low, high = self.points_per_hand_ci
        text = f"{self.points_per_hand:+.3f} points a hand [{low:+.3f}, {high:+.3f}]"
        if self.win_rate_ci is not None:
            low, high = self.win_rate_ci
            text += f", {self.win_rate:.1%} of games [{low:.1%}, {high:.1%}]"
        return f"{self.agents['a'].name} against {self.agents['b'].name}: {text}, seed {self.seed}"


def evaluate(
    a: AgentLike,
    b: AgentLike,
    *,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    partner_a: AgentLike | None = None,
    partner_b: AgentLike | None = None,
    until_clear: bool = False,
    margin: float = DEFAULT_MARGIN,
    threads: int | None = None,
    batch_size: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    watchers: Sequence[Watcher] = (),
    progress: ProgressCallback | None = None,
) -> MatchResult:
    """Play `a` against `b` in duplicate, over whole `games` or single `hands` at 0-0.

    Both counts take in the two tables. `threads` and `batch_size` change only the speed.
    Without a `seed` it draws a fresh one, which the result reports.
    With `until_clear` the count is only a limit: it stops once the interval of the points leaves
    out zero or is within `margin`, and the intervals are widened to allow for that.
    """
    boards = board_count(games, hands, MAX_COUNT if until_clear else DEFAULT_GAMES)
    rules, seed, looks = Rules.of(rules), seed_or_random(seed), _looks(boards if until_clear else 0)
    if not margin > 0:
        raise EuchreError(f"margin must be above 0, not {margin}")
    stop: Stop | None = "limit" if until_clear else None
    if batch_size is not None:
        whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE)
    specs = a, b, a if partner_a is None else partner_a, b if partner_b is None else partner_b
    tally = RunningSums()
    with open_agents(*specs, timeout=timeout) as players:
        keep_hands = any(watcher.needs_hands for watcher in watchers)
        match = Duplicate(players, rules, seed, whole_games=hands is None, keep_hands=keep_hands)
        with closing(match.play(boards, threads, batch_size, looks)) as batches:
            for batch in batches:
                _add(tally, batch)
                for watcher in watchers:
                    watcher.see(batch)
                done = tally.units / boards
                if until_clear:
                    points = _points(tally, rules, any_stop=True)
                    done = max(done, (max(margin, abs(points.value)) / points.margin) ** 2)
                    if done > 1 and tally.units in (*looks, boards):
                        stop = "sign" if abs(points.value) > points.margin else "margin"
                        break
                if progress:
                    progress(min(done, 1))
    return _result(match, tally, stop)


def board_count(games: int | None, hands: int | None, default_games: int = DEFAULT_GAMES) -> int:
    if games is not None and hands is not None:
        raise EuchreError("give a number of games or a number of hands, not both")
    name, count = ("games", games) if hands is None else ("hands", hands)
    count = whole_number(name, default_games if count is None else count, TEAMS, MAX_COUNT)
    if count % TEAMS:
        raise EuchreError(f"{name} must be even, as every deal is played twice, not {count}")
    return count // TEAMS


def _looks(boards: int) -> list[int]:
    """Where a match may stop. They are fixed, so that no result depends on the batches."""
    looks = [_FIRST_LOOK]
    while looks[-1] < boards:
        looks.append(round(looks[-1] * _LOOK_GROWTH))
    return looks[:-1]


def _add(tally: RunningSums, batch: Boards) -> None:
    first, second = batch.points.T
    tally.add(
        first=first,
        second=second,
        points=first + second,
        hands=batch.hands.sum(1),
        half_wins=batch.half_wins.sum(1),
        unfinished=(batch.half_wins == UNFINISHED).sum(1),
    )


def largest_swing(rules: Rules) -> int:
    """What one bid can change: a lone march against a euchre."""
    return most_points(rules.lone_march_points) + EUCHRE_POINTS


def _points(tally: RunningSums, rules: Rules, any_stop: bool) -> Estimate:
    return tally.ratio("points", "hands", largest_swing(rules), _widening(tally, any_stop))


def _widening(tally: RunningSums, any_stop: bool) -> float:
    return widening_for_any_stop(tally.total("hands")) if any_stop else 1


def _result(match: Duplicate, tally: RunningSums, stop: Stop | None) -> MatchResult:
    most, wins = most_points(match.rules.lone_march_points), None
    points = _points(tally, match.rules, stop is not None).within(-most, most)
    if match.whole_games:
        wins = tally.share("half_wins", TEAMS * WON, WON, _widening(tally, stop is not None))
    paired = tally.covariance("points", "points")
    agents = identities(dict(zip(ROLES, match.players, strict=True)))
    if paired == 0 and points.value == 0 and _same_sides(agents):
        points, wins = Estimate(0.0, (0.0, 0.0)), wins and Estimate(0.5, (0.5, 0.5))
    unpaired = tally.covariance("first", "first") + tally.covariance("second", "second")
    return MatchResult(
        rules=match.rules,
        seed=match.seed,
        agents=agents,
        games=TEAMS * tally.units if wins else 0,
        hands=tally.total("hands"),
        unfinished=tally.total("unfinished") if wins else 0,
        win_rate=wins.value if wins else None,
        win_rate_ci=wins.ci if wins else None,
        points_per_hand=points.value,
        points_per_hand_ci=points.ci,
        variance_saved=1 - paired / unpaired if unpaired else None,
        stopped_by=stop,
    )


def _same_sides(agents: dict[str, AgentIdentity]) -> bool:
    """Only then is a tie on every deal a certainty."""
    return (agents["a"], agents["partner_a"]) == (agents["b"], agents["partner_b"])
