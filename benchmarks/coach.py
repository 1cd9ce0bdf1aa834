"""Checks the coach's reasons, chart and stand-in."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.rows import Rows
from euchre_agents import make
from euchre_agents.search.position import Position
from euchre_env import Table
from euchre_env.core.state import BID, SEATS
from euchre_evaluation import advise, chart
from euchre_evaluation.coach.charts import bid_name
from euchre_evaluation.coach.judge import Evaluation, Judge, Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES
from euchre_evaluation.coach.reasons.explanation import explain_best, explain_mistake
from euchre_evaluation.matches.intervals import Z

SEED = 2028
GAMES = 20
HANDS_PER_TURN = 200
STAND_IN_POSITIONS = 200
STAND_IN_DEALS = 4000
CARD = re.compile(r"\w+[♣♠♦♥]|(?:left|right) bower")


def reasons() -> Rows:
    """Check the hints for two weak bots' decisions, and the reasons for their mistakes."""
    judge = Judge(make("champion"))
    hints = []
    mistakes = []
    bid_ties = []
    discards = []
    for name in ("novice", "random-cards"):
        for evaluation, chosen in decisions_of(name, judge):
            hint = explain_best(evaluation)
            hints.append(hint)
            if not chosen.tied:
                mistakes.append(explain_mistake(evaluation, chosen))
            if calling_ties_with_passing(evaluation):
                bid_ties.append(str(hint))
            if evaluation.views[0].phase == "discard":
                discards.append(hint)

    yield "reasons", "count"
    yield "hints that say why", count_text([bool(hint.why) for hint in hints])
    yield "hints with a named cause", count_text([bool(hint.cause) for hint in hints])
    is_from_rollouts = [not hint.cause and "if you" in hint.why.lower() for hint in hints]
    yield "hints with a reason from the rollouts", count_text(is_from_rollouts)
    is_told = [bool(hint.why) or "as good" in hint.figures for hint in hints]
    yield "hints that say why, or which moves tie", count_text(is_told)
    yield "mistakes with a reason", count_text([bool(mistake.why) for mistake in mistakes])
    yield "mistakes with a named cause", count_text([bool(mistake.cause) for mistake in mistakes])
    cards = [set(CARD.findall(str(reason))) for reason in hints + mistakes]
    yield "the most cards that a reason names", str(max(map(len, cards)))
    only_alone = ["alone" in hint and "passing" not in hint.lower() for hint in bid_ties]
    yield "ties of a call and a pass that argue only against going alone", count_text(only_alone)
    only_trump = [
        hint.cause == "wasted_trump" and "as good" not in hint.figures for hint in discards
    ]
    yield "discard hints that argue only against throwing a trump", count_text(only_trump)


def calling_ties_with_passing(evaluation: Evaluation) -> bool:
    bids = [bid_name(option) for option in evaluation.options if option.tied]
    return bids[0] != "alone" and {"call", "pass"} <= set(bids)


def count_text(flags: list[bool]) -> str:
    return f"{sum(flags):,} of {len(flags):,}"


def decisions_of(name: str, judge: Judge) -> Iterator[tuple[Evaluation, Option]]:
    """Each decision of a team of `name` against `heuristic`, with the option that it took."""
    teams = [make(name), make("heuristic")]
    for game in range(GAMES):
        table = Table(seed=SEED, game=game)
        while not table.game_is_over:
            if table.hand_is_over:
                table.next_hand()
            team = table.turn % len(teams)
            action = teams[team](table.view())
            if team == 0 and len(table.legal) > 1:
                evaluation = judge.evaluate(table.views())
                yield evaluation, next(item for item in evaluation.options if item.action == action)
            table.step(action)


def following_the_chart() -> Rows:
    """Measure what the chart's bid costs against the best bid of `advise`, on random hands."""
    yield "turn", "points a bid"
    default_chart = chart()
    costs = np.zeros((2 * SEATS, HANDS_PER_TURN))
    for passes, number in product(range(2 * SEATS), range(HANDS_PER_TURN)):
        game = passes * HANDS_PER_TURN + number
        view = Table(seed=SEED, game=game, history=["pass"] * passes).view()
        advice = advise(view.hand, view.upcard, passes % SEATS + 1, bid_round=view.round)
        bid = default_chart.bid(view)
        costs[passes, number] = next(item.cost for item in advice.options if item.action == bid)
    for passes, turn_costs in enumerate(costs):
        yield (
            f"round {passes // SEATS + 1}, {POSITION_NAMES[passes % SEATS]}",
            mean_text(turn_costs),
        )
    yield "all eight", mean_text(costs.ravel())


def margin(values: np.ndarray) -> float:
    return float(Z * values.std() / len(values) ** 0.5)


def mean_text(values: np.ndarray) -> str:
    return f"{values.mean():.3f} ± {margin(values):.3f}"


def stand_in() -> Rows:
    """Measure how far the stand-in shifts the gap between the two best bids, on the same deals."""
    yield "the gap's shift, in points", "mean", "root mean square"
    judge = Judge(make("champion"))
    lookahead = judge.lookahead
    shifts = []
    squares = []
    for game in range(STAND_IN_POSITIONS):
        table = Table(seed=SEED, game=game, history=["pass"] * (game % (2 * SEATS)))
        belief = lookahead.infer_belief(Position(table.views().records), STAND_IN_DEALS, game)
        exact = lookahead.evaluate(belief, table.legal_ids).points
        best_two = np.argsort(-exact @ belief.weights)[:2]
        bids = [table.legal_ids[row] for row in best_two]
        quick = lookahead.evaluate(belief, bids, lineup=judge.lineup_for(BID)).points
        best, second = quick - exact[best_two]
        shift = (best - second) @ belief.weights
        # A squared mean is too large by its sampling variance.
        variance = (best - second - shift) ** 2 @ belief.weights**2
        shifts.append(shift)
        squares.append(shift**2 - variance)
    label = f"{STAND_IN_POSITIONS} random bids"
    yield label, f"{np.mean(shifts):+z.3f}", f"{np.mean(squares) ** 0.5:.3f}"
