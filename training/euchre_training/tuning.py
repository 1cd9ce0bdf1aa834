"""Tuning the heuristic's parameters by coordinate search, in duplicate matches against itself.

A sweep goes through the parameters, and steps each one up or down for as long as that wins.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import PARAMETER_NAMES, Parameters, load_parameters
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS
from euchre_env.errors import whole_number
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.boards import WON, Boards, Watcher
from euchre_evaluation.matches.intervals import Estimate, Interval
from euchre_evaluation.matches.match import HANDS_PER_GAME, MAX_COUNT, Match, Size
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_HANDS = 160_000
MAX_SWEEPS = 5

_WEIGHT_STEP = 6
_THRESHOLD_STEP = 10
_RARE_STEP = 30  # A parameter that seldom matters needs a large step to show any effect.
_CONFIRMATION_FACTOR = 2  # A step that looks good must win again, in a match this much longer.

# These parameters matter only under one house rule, so they are tried under that rule.
_RULE_OF_PARAMETER = {
    "dealer_will_be_stuck": "stick_the_dealer",
    "take_over": "dealer_may_take_over",
    "defend_alone": "defend_alone",
}
# These matter only near the end of a game, so they are rated by games won rather than by points.
_ENDGAME_PARAMETERS = ("euchre_loses_game", "any_point_loses_game")


@dataclass(frozen=True)
class Steps:
    """What a step down and a step up from one tuned parameter gain, with 95% intervals."""

    name: str
    value: int
    step: int
    unit: str  # The gains are in "points a hand" or in "share of games".
    down: float
    down_ci: Interval
    up: float
    up_ci: Interval


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """The tuned parameters, and what a step from each would gain."""

    parameters: dict[str, int]
    sweeps: int
    settled: bool  # The last sweep moved no parameter.
    steps: list[Steps]  # These are measured on deals that the tuning did not see.

    def report(self) -> Report:
        rows = []
        for steps in self.steps:
            down = signed(steps.down, steps.down_ci, digits=4)
            up = signed(steps.up, steps.up_ci, digits=4)
            rows.append((steps.name, str(steps.value), str(steps.step), down, up, steps.unit))
        header = ("parameter", "value", "step", "a step down gains", "a step up gains", "in")
        note = f"Sweeps: {self.sweeps}. The gains above are from fresh deals, with 95% intervals."
        return [TextTable(header, rows), "", note]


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
    """Tune the heuristic by coordinate search from `start`, by default the shipped parameters.

    Each trial of a step plays `hands` fresh hands. The search ends when a sweep over all the
    parameters moves none, or after `sweeps` of them.
    """
    trials = _Trials(whole_number("hands", hands, 2, MAX_COUNT), seed, Rules.of(rules), threads)
    max_sweeps = whole_number("sweeps", sweeps, 0, 1000)
    parameters = dict(load_parameters() if start is None else start)

    def show_progress(number: int, label: str) -> None:
        if progress:
            progress(number / len(PARAMETER_NAMES), label)

    sweeps_done = 0
    settled = False
    while not settled and sweeps_done < max_sweeps:
        sweeps_done += 1
        before = dict(parameters)
        for number, name in enumerate(PARAMETER_NAMES):
            show_progress(number, f"sweep {sweeps_done}")
            _line_search(trials, parameters, name)
        settled = parameters == before

    steps = []
    for number, name in enumerate(PARAMETER_NAMES):
        show_progress(number, "measuring each step")
        steps.append(_measure_steps(trials, parameters, name))
    return Tuning(
        rules=trials.rules,
        seed=seed,
        agents=identities({"tuned": Bot("heuristic", parameters)}),
        parameters=parameters,
        sweeps=sweeps_done,
        settled=settled,
        steps=steps,
    )


class _LeadSums(Watcher):
    """Sums the first team's lead on each board, and the squares of those leads.

    A match's own interval allows for rare outcomes that it has not seen. That makes it too wide to
    show the gain of a step that seldom changes a move.
    """

    def __init__(self) -> None:
        self.total = 0
        self.squares = 0

    def see(self, boards: Boards) -> None:
        leads = boards.half_wins.sum(1) - WON if boards.whole_games else boards.points.sum(1)
        self.total += leads.sum()
        self.squares += leads @ leads


class _Trials:
    """Plays the heuristic with one parameter changed against itself, on new deals each time."""

    def __init__(self, hands: int, seed: int, rules: Rules, threads: int | None) -> None:
        self.hands = hands
        self.rules = rules
        self.threads = threads
        self._seeds = (child_seed(seed, number) for number in count())

    def improves(self, parameters: Parameters, name: str, step: int) -> bool:
        """Whether the step wins a match, and then wins a longer one by a standard error."""
        if self.gain(parameters, name, step).value <= 0:
            return False
        leads = _LeadSums()
        self.gain(parameters, name, step, _CONFIRMATION_FACTOR, [leads])
        standard_error = math.sqrt(leads.squares)
        return leads.total > standard_error

    def gain(
        self,
        parameters: Parameters,
        name: str,
        step: int,
        length_factor: int = 1,
        watchers: Sequence[Watcher] = (),
    ) -> Estimate:
        """Measure the step's gain in points a hand or, for an endgame parameter, in win rate."""
        by_games = name in _ENDGAME_PARAMETERS
        hands_per_board = TEAMS * HANDS_PER_GAME if by_games else TEAMS
        size = Size(max(1, length_factor * self.hands // hands_per_board), whole_games=by_games)
        rules = self.rules
        if name in _RULE_OF_PARAMETER:
            rules = replace(rules, **{_RULE_OF_PARAMETER[name]: True})  # type: ignore[arg-type]

        stepped = Bot("heuristic", {**parameters, name: parameters[name] + step})
        match = Match(stepped, Bot("heuristic", parameters), size, next(self._seeds), rules)
        result = play(match, watchers, threads=self.threads).result
        if result.win_rate is None or result.win_rate_ci is None:
            return result.points
        low, high = result.win_rate_ci
        return Estimate(result.win_rate - 0.5, (low - 0.5, high - 0.5))


def _line_search(trials: _Trials, parameters: dict[str, int], name: str) -> None:
    """Step one parameter up for as long as that improves it or, if it never does, down."""
    start = parameters[name]
    for step in (_step_size(name), -_step_size(name)):
        while trials.improves(parameters, name, step):
            parameters[name] += step
        if parameters[name] != start:
            return


def _measure_steps(trials: _Trials, parameters: Parameters, name: str) -> Steps:
    step = _step_size(name)
    down, down_ci = trials.gain(parameters, name, -step)
    up, up_ci = trials.gain(parameters, name, step)
    unit = "share of games" if name in _ENDGAME_PARAMETERS else "points a hand"
    return Steps(name, parameters[name], step, unit, down, down_ci, up, up_ci)


def _step_size(name: str) -> int:
    if name in _RULE_OF_PARAMETER or name in _ENDGAME_PARAMETERS:
        return _RARE_STEP
    return _THRESHOLD_STEP if name.startswith(("order", "call")) else _WEIGHT_STEP
