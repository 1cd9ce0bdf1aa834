"""Bidding charts: the value of each bid for each class of hand, in each position and round.

A cell's deals are conditioned on everyone before having passed, by sequential importance sampling.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from euchre_agents.candidates import candidates_of
from euchre_agents.search.beliefs import Belief, belief_over
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import SeatModel
from euchre_agents.search.subsampling import priority_sample
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.bits import bit, has, nth
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core import engine
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.rng import checked_seed, child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import HAND_SIZE, SEATS, UPCARD_POSITION, Array
from euchre_env.core.state_arrays import checked_score, new_tables, try_step, views_at
from euchre_env.errors import whole_number
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_env.view import Views
from euchre_evaluation.coach.hand_classes import HandClass, hand_classes
from euchre_evaluation.coach.judge import Option, build_options
from euchre_evaluation.matches.match import ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_DEALS = 500
MAX_DEALS = 50_000
# Each pass makes some deals unlikely, so this many are proposed for each one that is rolled out.
_PROPOSALS_PER_PASS = 1.5
_MOST_PROPOSALS = 8


@dataclass(frozen=True)
class Cell:
    """One class of hand in one position. In its `options`, the upcard is a heart."""

    position: int  # 1 is left of the dealer, and 4 is the dealer
    round: int
    situation: str
    trumps: int  # 4 is four or more; the dealer's count includes the upcard in round one
    bowers: str  # none, left, right or both
    aces: int  # in the other suits; 2 is two or more
    share: float  # its fraction of the hands that get to bid in this position and situation
    options: list[Option]  # the best first


@dataclass(frozen=True, kw_only=True)
class Chart(Result):
    """What to bid with each class of hand, when everyone before has passed."""

    score: list[int]  # the bidder's team first
    deals: int  # for each cell
    cells: list[Cell]

    def report(self) -> Report:
        header = ("position", "round", "situation", "trumps", "bowers", "aces", "best", "points")
        rows = []
        for cell in self.cells:
            best = cell.options[0]
            hand = (cell.position, cell.round, cell.situation, cell.trumps, cell.bowers, cell.aces)
            bid, *_suit = best.action.split()
            rows.append((*map(str, hand), bid, signed(best.points, best.points_ci, 2)))
        return [TextTable(header, rows)]


def chart(
    *,
    score: Sequence[int] = (0, 0),
    rules: Rules = DEFAULT_RULES,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = "champion",
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Chart:
    """Roll out passing, calling and going alone on `deals` deals for each class of hand."""
    rules = Rules.of(rules)
    seed = checked_seed(seed)
    score = checked_score(score, rules)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    classes = list(hand_classes())
    cells: list[Cell] = []
    with open_agents(judge) as (network,), network.on_one_core():
        lookahead = Lookahead(network)

        def evaluate(index: int) -> Cell:
            cell_seed = child_seed(seed, index)
            return _evaluate_class(lookahead, classes[index], score, rules, deals, cell_seed)

        for cell in map_in_threads(evaluate, range(len(classes)), thread_count(threads)):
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


def _evaluate_class(
    lookahead: Lookahead,
    hand_class: HandClass,
    score: Sequence[int],
    rules: Rules,
    deals: int,
    seed: int,
) -> Cell:
    """The class's cell, with a `share` that is not normalized yet."""
    random = np.random.default_rng(seed)
    passes = hand_class.position - 1 + SEATS * (hand_class.round - 1)
    proposals = round(deals * min(_PROPOSALS_PER_PASS**passes, _MOST_PROPOSALS))
    states = new_tables(seed, np.arange(proposals), rules)
    states["current"]["score"] = score
    members = random.integers(len(hand_class.hands), size=proposals)
    dealer = -hand_class.position % SEATS
    _deal_around(states, hand_class.hands[members], hand_class.upcards[members], dealer)

    models = lookahead.model.by_seat(viewer=0)
    belief, reach_probability = _condition_on_passes(states, passes, deals, models, random)

    views = views_at(belief.states, np.arange(1))
    bids = (PASS, CALL + hand_class.suit, ALONE + hand_class.suit)
    legal_bids = [bid for bid in bids if has(views[0].legal, bid)]
    results = lookahead.evaluate(belief, legal_bids)
    return Cell(
        position=hand_class.position,
        round=hand_class.round,
        situation=hand_class.situation,
        trumps=hand_class.trumps,
        bowers=hand_class.bowers,
        aces=hand_class.aces,
        share=len(hand_class.hands) * reach_probability,
        options=build_options(results, {bid: [bid] for bid in legal_bids}, candidates_of(views)[0]),
    )


def _condition_on_passes(
    states: Array, passes: int, deals: int, models: list[SeatModel], random: np.random.Generator
) -> tuple[Belief, float]:
    """Make the `passes` at each table, and subsample after each until `deals` tables are left.

    Returns the bidder's belief, and the chance that all the passes happen.
    """
    weights = np.full(len(states), 1 / len(states))
    posteriors = [np.tile(model.prior, (len(states), 1)) for model in models]
    for count in np.geomspace(len(states), deals, passes + 1)[1:].round().astype(int):
        tables = np.arange(len(states))
        views = Views(views_at(states, tables))
        actions = np.full(len(states), PASS)
        seat = views.records["seat"][0]
        by_kind = posteriors[seat] * models[seat].likelihoods(views, tables, actions)
        chances = by_kind.sum(1)
        posteriors[seat] = by_kind / chances[:, None]
        try_step(states, tables, actions)

        rows, importance = priority_sample(weights * chances, count, random)
        states = states.take(rows)
        weights = weights[rows] * chances[rows] * importance
        posteriors = [posterior[rows] for posterior in posteriors]
    return belief_over(states, posteriors, weights, models, random), float(weights.sum())


def _normalize_fractions(cells: list[Cell]) -> list[Cell]:
    """Make `share` add up to 1 over the cells of each position and situation."""
    totals: dict[tuple[int, str], float] = defaultdict(float)
    for cell in cells:
        totals[cell.position, cell.situation] += cell.share
    return [
        replace(cell, share=cell.share / totals[cell.position, cell.situation]) for cell in cells
    ]


@entry_point
def _deal_around(states: Array, hands: Array, upcards: Array, dealer: int) -> None:
    """Deal each table with the given hand for seat 0 and the given upcard.

    The other cards keep their shuffled order.
    """
    for table, state in enumerate(states):
        shuffled = state.deck.copy()
        for position in range(HAND_SIZE):
            state.deck[position] = nth(hands[table], position)
        state.deck[UPCARD_POSITION] = upcards[table]
        position = HAND_SIZE
        for card in shuffled:
            if not has(hands[table] | bit(upcards[table]), card):
                if position == UPCARD_POSITION:
                    position += 1
                state.deck[position] = card
                position += 1
        engine.deal(state, dealer)
