"""Checks the coach's reasons, chart and stand-in: `python -m benchmarks.coach [SECTION]`."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.sections import Rows, print_sections
from euchre_agents import make
from euchre_agents.search.position import Position
from euchre_env import Table
from euchre_env.core.state import BID, SEATS
from euchre_evaluation import advise, chart
from euchre_evaluation.coach.decision import Decision, judge_decision
from euchre_evaluation.coach.judge import Judge
from euchre_evaluation.coach.move_parser import POSITION_NAMES
from euchre_evaluation.matches.intervals import Z

SEED = 2028
GAMES = 40
HANDS_PER_TURN = 200
STAND_IN_POSITIONS = 200
STAND_IN_DEALS = 4000


def causes() -> Rows:
    """Count the mistakes of two weak bots that get a named cause, in games against `heuristic`."""
    yield "player", "mistakes", "with a named cause"
    judge = Judge(make("champion"))
    for name in ("novice", "random-cards"):
        mistakes = [decision for decision in decisions_of(name, judge) if decision.mistake]
        is_named = np.array([mistake.cause is not None for mistake in mistakes])
        yield f"`{name}`", str(len(mistakes)), f"{is_named.mean():.1%} ± {margin(is_named):.1%}"


def decisions_of(name: str, judge: Judge) -> Iterator[Decision]:
    teams = [make(name), make("heuristic")]
    for game in range(GAMES):
        table = Table(seed=SEED, game=game)
        while not table.game_is_over:
            if table.hand_is_over:
                table.next_hand()
            team = table.turn % len(teams)
            action = teams[team](table.view())
            if team == 0 and len(table.legal) > 1:
                yield judge_decision(judge, table.views(), action, name)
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


if __name__ == "__main__":
    print_sections({"causes": causes, "chart": following_the_chart, "stand-in": stand_in})
