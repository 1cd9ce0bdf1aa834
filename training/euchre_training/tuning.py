"""Tuning the heuristic against itself in duplicate, until no step either way pays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from euchre_agents.bots.bot import Bot
from euchre_agents.bots.style import PARAMETER_NAMES, Parameters, load_parameters
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import whole_number
from euchre_evaluation.matches.duplicate import WON, Boards
from euchre_evaluation.matches.intervals import Estimate, Interval
from euchre_evaluation.matches.match import MAX_COUNT, Watcher, evaluate
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_HANDS = 160_000
MAX_SWEEPS = 5
WEIGHT_STEP, THRESHOLD_STEP, RARE_STEP = 6, 10, 30
_CONFIRMING = 2  # a step that looks good must win again, on this many times as many fresh hands
_HANDS_PER_GAME = 11

# Parameters that count only under one rule are tried under it.
_RULE_OF = {
    "dealer_will_be_stuck": "stick_the_dealer",
    "take_over": "dealer_may_take_over",
    "defend_alone": "defend_alone",
}
# Those that count only near the end of a game are judged by the games they win.
_LATE_IN_GAME = ("euchre_loses_game", "any_point_loses_game")


@dataclass(frozen=True)
class Steps:
    """What a step down and a step up gain, in `unit`, against the tuned value."""

    name: str
    value: int
    step: int
    unit: str  # "points a hand" or "share of games"
    down: float
    down_ci: Interval
    up: float
    up_ci: Interval


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """Tuned parameters, and what a step from each would gain."""

    parameters: dict[str, int]
    sweeps: int
    settled: bool  # whether the last sweep moved nothing
    steps: list[Steps]  # measured on deals that the tuning did not see


def tune(
    start: Parameters | None = None,
    *,
    hands: int = DEFAULT_HANDS,
    sweeps: int = MAX_SWEEPS,
    seed: int = 0,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Tuning:
    """Tune from `start`, by default the shipped parameters. A trial plays `hands` fresh hands."""
    trial = _Trials(whole_number("hands", hands, 2, MAX_COUNT), seed, Rules.of(rules), threads)
    parameters = dict(load_parameters() if start is None else start)
    tell = progress or (lambda *_: None)
    sweep, moved = 0, True
    while moved and sweep < whole_number("sweeps", sweeps, 0, 1000):
        sweep, moved = sweep + 1, False
        for number, name in enumerate(PARAMETER_NAMES):
            tell(number / len(PARAMETER_NAMES), f"sweep {sweep}")
            before = parameters[name]
            for step in (step_of(name), -step_of(name)):
                while trial.pays(parameters, name, step):
                    parameters[name] += step
                if parameters[name] != before:
                    moved = True
                    break
    steps = []
    for number, name in enumerate(PARAMETER_NAMES):
        tell(number / len(PARAMETER_NAMES), "measuring each step")
        down, up = (trial.gain(parameters, name, sign * step_of(name)) for sign in (-1, 1))
        unit = "share of games" if name in _LATE_IN_GAME else "points a hand"
        steps.append(Steps(name, parameters[name], step_of(name), unit, *down, *up))
    return Tuning(
        rules=trial.rules,
        seed=seed,
        agents=identities({"tuned": Bot("heuristic", parameters)}),
        parameters=parameters,
        sweeps=sweep,
        settled=not moved,
        steps=steps,
    )


def step_of(name: str) -> int:
    if name in _RULE_OF or name in _LATE_IN_GAME:
        return RARE_STEP
    return THRESHOLD_STEP if name.startswith(("order", "call")) else WEIGHT_STEP


class _Lead(Watcher):
    """A's lead and its spread. A match's interval would be too wide to see a rare step's gain."""

    total = squares = 0

    def see(self, boards: Boards) -> None:
        leads = boards.half_wins.sum(1) - WON if boards.whole_games else boards.points.sum(1)
        self.total, self.squares = self.total + leads.sum(), self.squares + leads @ leads


class _Trials:
    def __init__(self, hands: int, seed: int, rules: Rules, threads: int | None) -> None:
        self.hands, self.rules, self.threads = hands, rules, threads
        self._seeds = (child_seed(seed, number) for number in count())

    def pays(self, parameters: Parameters, name: str, step: int) -> bool:
        if self.gain(parameters, name, step).value <= 0:
            return False
        lead = _Lead()
        self.gain(parameters, name, step, _CONFIRMING, [lead])
        return lead.total > math.sqrt(lead.squares)  # by a standard error

    def gain(
        self,
        parameters: Parameters,
        name: str,
        step: int,
        times: int = 1,
        watchers: Sequence[Watcher] = (),
    ) -> Estimate:
        late = name in _LATE_IN_GAME
        size = 2 * max(1, times * self.hands // (2 * _HANDS_PER_GAME if late else 2))
        result = evaluate(
            Bot("heuristic", {**parameters, name: parameters[name] + step}),
            Bot("heuristic", parameters),
            games=size if late else None,
            hands=None if late else size,
            seed=next(self._seeds),
            rules=replace(self.rules, **{_RULE_OF[name]: True}) if name in _RULE_OF else self.rules,  # type: ignore[arg-type]
            threads=self.threads,
            watchers=watchers,
        )
        if result.win_rate is None or result.win_rate_ci is None:
            return Estimate(result.points_per_hand, result.points_per_hand_ci)
        low, high = result.win_rate_ci
        return Estimate(result.win_rate - 0.5, (low - 0.5, high - 0.5))
