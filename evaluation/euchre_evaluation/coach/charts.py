"""Bidding charts: the value of each bid for each class of hand, in each position and round."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from euchre_agents.candidates import candidates_of
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.bits import to_set
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.actions import action_id
from euchre_env.core.cards import SUIT_LETTERS, parse_card, parse_cards
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import checked_seed, child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import BID, SEATS, Array
from euchre_env.core.state_arrays import checked_score, views_at
from euchre_env.errors import EuchreError, whole_number
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_env.view import View, Views
from euchre_evaluation.coach.hand_classes import ClassName, HandClass, class_of, hand_classes
from euchre_evaluation.coach.judge import DEFAULT_JUDGE, Judge, Option, build_options
from euchre_evaluation.coach.passes import PassSampler, Sample
from euchre_evaluation.coach.position import place_of
from euchre_evaluation.matches.provenance import Result, identities
from euchre_evaluation.progress import ProgressCallback

DEFAULT_DEALS = 500
MAX_DEALS = 50_000
# Round two is reached less often and has more cells. By position, they get on average these
# fractions of the deals.
_ROUND_TWO_FRACTIONS = (0.6, 0.35, 0.35, 0.25)
_LEAST_FRACTION = 0.2  # Many rare hands are strong, and a wrong answer there is costly.
_CLOSE_POINTS = 0.1  # A cell gives a second answer if that is at most this far behind the first.
# Going alone suits a hand if it is at most this many points behind the best bid.
_SUITABLE_POINTS = 0.05
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Cell:
    """One box of a chart: a class of hand in one position. In its `options`, the upcard is a heart.

    The chart's CSV has a row for each option of each cell, and its `best` marks the first answer.
    """

    position: int  # 1 is left of the dealer, and 4 is the dealer
    round: int
    situation: str
    trumps: int  # 4 is four or more; the dealer's count includes the upcard in round one
    bowers: str  # none, left, right or both
    aces: int  # side aces, plus one for a two-suited hand; 2 is two or more
    share: float  # its fraction of the hands that get to bid in this position and situation
    answers: list[str]  # pass, call or alone, and a second if it is close or suits some hands
    options: list[Option]  # the best on average first

    @property
    def advised(self) -> Option:
        """The option of the first answer."""
        return next(option for option in self.options if bid_name(option) == self.answers[0])


@dataclass(frozen=True, kw_only=True)
class Chart(Result):
    """What to bid with each class of hand, when everyone before has passed."""

    score: list[int]  # the bidder's team first
    deals: int  # for each cell of round one
    cells: list[Cell]

    def bid(self, view: View) -> str:
        """The action of a player who follows the chart, in a view where all before have passed.

        Of the suits whose cells do not say to pass, it takes the one that wins the most games.
        """
        if view.phase != "bid" or not view.legal:
            raise EuchreError("a chart gives only bids, and this seat is not to bid")
        if view.rules != self.rules:
            raise EuchreError("this chart was made for other rules than the view's")
        hand = to_set(parse_cards(view.hand))
        position = place_of(view.seat, view.dealer)
        chances = {}
        for suit, letter in enumerate(SUIT_LETTERS):
            if f"alone {letter}" in view.legal:
                cell = self._cells_by_name[class_of(hand, parse_card(view.upcard), position, suit)]
                if cell.answers[0] != "pass":
                    chances[f"{cell.answers[0]} {letter}"] = cell.advised.win_chance
        return max(chances, key=lambda bid: chances[bid], default="pass")

    @cached_property
    def _cells_by_name(self) -> dict[ClassName, Cell]:
        return {
            ClassName(*(getattr(cell, field) for field in ClassName._fields)): cell
            for cell in self.cells
        }

    def report(self) -> Report:
        header = ("position", "round", "situation", "trumps", "bowers", "aces", "best", "points")
        rows = []
        for cell in self.cells:
            best = cell.advised
            hand = (cell.position, cell.round, cell.situation, cell.trumps, cell.bowers, cell.aces)
            rows.append((*map(str, hand), cell.answers[0], signed(best.points, best.points_ci, 2)))
        return [TextTable(header, rows)]


def chart(
    *,
    score: Sequence[int] = (0, 0),
    rules: Rules = DEFAULT_RULES,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = DEFAULT_JUDGE,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Chart:
    """Roll out passing, calling and going alone on up to `deals` deals for each class of hand.

    See docs/methods/coach.md#the-chart for the classes, and for how their answers are chosen.
    """
    rules = Rules.of(rules)
    seed = checked_seed(seed)
    score = checked_score(score, rules)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    classes = list(hand_classes())
    deals_by_cell = _deals_by_cell(classes, deals)
    threads = thread_count(threads)
    cells: list[Cell] = []
    with open_agents(judge) as (network,), network.on_one_core():
        evaluator = Judge(network, deals)
        sampler = PassSampler(evaluator.lookahead.model, rules, score, seed, threads)

        def evaluate(index: int) -> Cell:
            hand_class = classes[index]
            sample = sampler.sample(hand_class, deals_by_cell[index], child_seed(seed, index))
            return _evaluate_class(evaluator, hand_class, sample)

        for cell in map_in_threads(evaluate, range(len(classes)), threads):
            cells.append(cell)
            if progress:
                progress(len(cells) / len(classes))
    return Chart(
        rules=rules,
        seed=seed,
        agents=identities({"judge": network}),
        score=list(score),
        deals=deals,
        cells=_normalize_fractions(cells),
    )


def _deals_by_cell(classes: Sequence[HandClass], deals: int) -> Array:
    """`deals` for each cell of round one. In round two, common hands get more than rare ones."""
    fractions = np.ones(len(classes))
    passes = np.array([hand_class.name.passes for hand_class in classes])
    weights = np.sqrt([len(hand_class.upcards) for hand_class in classes])
    for turn, mean_fraction in enumerate(_ROUND_TWO_FRACTIONS, SEATS):
        rows = passes == turn
        fractions[rows] = mean_fraction * weights[rows] / weights[rows].mean()
    return np.ceil(deals * fractions.clip(_LEAST_FRACTION, 1)).astype(int)  # type: ignore[no-any-return]


def _evaluate_class(judge: Judge, hand_class: HandClass, sample: Sample) -> Cell:
    """The class's cell, with a `share` that is not normalized yet."""
    states = sample.belief.states
    view_records = views_at(states, np.arange(1))
    # Action pruning drops a loner whose extra points the team does not need.
    is_candidate = candidates_of(view_records)[0]
    bids = [bid for bid in hand_class.bids if is_candidate[bid]]
    results = judge.lookahead.evaluate(sample.belief, bids, lineup=judge.lineup_for(BID))
    options = build_options(results, {bid: [bid] for bid in bids}, is_candidate)

    best, *others = options
    if others and bid_name(best) == "alone" and not _suits_nearly_all(judge, states, best, others):
        # Some hands of the cell lift its mean, but the others do better with another bid.
        answers = [others[0], best]
    elif others and (others[0].win_cost - best.win_cost) * results.equity.scale <= _CLOSE_POINTS:
        answers = [best, others[0]]
    else:
        answers = [best]
    return Cell(*hand_class.name, sample.frequency, list(map(bid_name, answers)), options)


def _suits_nearly_all(judge: Judge, states: StateArray, bid: Option, others: list[Option]) -> bool:
    """Whether `bid` is about as good as the `others` for nearly all of a cell's hands.

    Each hand has one rollout, which cannot tell that. So this asks the network for its values.
    """
    values = judge.lookahead.blueprint.advantages(Views(views_at(states, np.arange(len(states)))))
    best_other = values[:, [action_id(option.action) for option in others]].max(axis=1)
    is_suited = values[:, action_id(bid.action)] >= best_other - _SUITABLE_POINTS
    return bool(is_suited.mean() >= _NEARLY_ALL)


def bid_name(option: Option) -> str:
    """Return "pass", "call" or "alone", without the suit."""
    return option.action.split()[0]


def _normalize_fractions(cells: list[Cell]) -> list[Cell]:
    """Make `share` add up to 1 over the cells of each position and situation."""
    totals: dict[tuple[int, str], float] = defaultdict(float)
    for cell in cells:
        totals[cell.position, cell.situation] += cell.share
    return [
        replace(cell, share=cell.share / totals[cell.position, cell.situation]) for cell in cells
    ]
