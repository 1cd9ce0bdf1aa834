"""What to bid: the judge's values for each kind of hand, in each seat and round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from euchre_agents.candidates import candidates_of
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.holdings import thinned
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import unknown_policy_model
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.bits import bit, has, nth
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core import engine
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.cards import (
    ACE,
    CARDS,
    CARDS_IN,
    JACK,
    RANKS,
    SUITS,
    card_of,
    same_colour_suit,
)
from euchre_env.core.rng import checked_seed, child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import HAND_SIZE, SEATS, UPCARD_POSITION, Array
from euchre_env.core.state_arrays import checked_score, new_tables, try_step, views_at
from euchre_env.errors import whole_number
from euchre_env.view import Views
from euchre_evaluation.coach.judge import Option, build_options
from euchre_evaluation.matches.match import ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_DEALS, MAX_DEALS = 500, 50_000
MOST_TRUMPS, MOST_ACES = 4, 2  # each stands for so many or more
BOWERS = ("none", "left", "right", "both")
SITUATIONS = {
    1: ("a jack is turned", "another card is turned"),
    2: ("next is your best suit", "your best suit is of the other colour"),
}
_TURNED, _OTHER_COLOUR = 3, 1  # hearts and spades stand for any such suits
_PROPOSALS_PER_PASS, _MOST_PROPOSALS = 1.5, 8  # for each deal that is played out


@dataclass(frozen=True)
class Cell:
    """One kind of hand in one position. In its `options`, hearts are the turned suit."""

    position: int  # 1 is left of the dealer
    round: int
    situation: str
    trumps: int  # 4 is four or more; the dealer's count includes the turned card in round one
    bowers: str  # none, left, right or both
    aces: int  # beside the trumps; 2 is two or more
    share: float  # of the hands that get to bid in this situation
    options: list[Option]  # the best first


@dataclass(frozen=True, kw_only=True)
class Chart(Result):
    """A bidding chart, in which everyone before has passed."""

    score: list[int]
    deals: int  # for each cell
    cells: list[Cell]


class _Kind(NamedTuple):
    cell: Cell  # as yet without its options
    suit: int
    hands: Array
    upcards: Array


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
    """Play out passing, calling and going alone on `deals` deals for each kind of hand."""
    rules, seed = Rules.of(rules), checked_seed(seed)
    score, deals = checked_score(score, rules), whole_number("deals", deals, 1, MAX_DEALS)
    kinds, cells = list(_kinds()), list[Cell]()
    with open_agents(judge) as (agent,), agent.on_one_core():
        lookahead = Lookahead(agent)

        def weigh(number: int) -> Cell:
            return _weighed(lookahead, kinds[number], score, rules, deals, child_seed(seed, number))

        for cell in map_in_threads(weigh, range(len(kinds)), thread_count(threads)):
            cells.append(cell)
            if progress:
                progress(len(cells) / len(kinds))
    totals: dict[tuple[int, str], float] = {}
    for cell in cells:
        totals[cell.position, cell.situation] = (
            totals.get((cell.position, cell.situation), 0) + cell.share
        )
    return Chart(
        rules=rules,
        seed=seed,
        agents=identities({"judge": agent}),
        score=list(score),
        deals=deals,
        cells=[replace(c, share=c.share / totals[c.position, c.situation]) for c in cells],
    )


def _kinds() -> Iterator[_Kind]:
    every_set = np.arange(1 << CARDS, dtype=np.int32)
    every_hand = every_set[np.bitwise_count(every_set) == HAND_SIZE].astype(np.int64)
    hands = np.repeat(every_hand, RANKS)
    upcards = np.tile(card_of(_TURNED, 0) + np.arange(RANKS), len(every_hand))
    possible, jack = (hands >> upcards) & 1 == 0, upcards == card_of(_TURNED, JACK)
    next_suit = same_colour_suit(_TURNED)
    length = {suit: _length(hands, suit) for suit in range(SUITS) if suit != _TURNED}
    next_is_best = length[next_suit] == np.maximum.reduce(list(length.values()))
    other_is_best = ~next_is_best & (
        length[_OTHER_COLOUR] >= length[same_colour_suit(_OTHER_COLOUR)]
    )
    situations = {
        1: ((_TURNED, jack), (_TURNED, ~jack)),
        2: ((next_suit, next_is_best), (_OTHER_COLOUR, other_is_best)),
    }
    for bid_round, position in product(situations, range(1, SEATS + 1)):
        held = hands | 1 << upcards if (bid_round, position) == (1, SEATS) else hands
        for name, (suit, fitting) in zip(SITUATIONS[bid_round], situations[bid_round], strict=True):
            rows = np.flatnonzero(possible & fitting)
            shape = MOST_TRUMPS + 1, len(BOWERS), MOST_ACES + 1
            kinds = np.ravel_multi_index(_describe(held[rows], suit), shape, mode="clip")
            for kind in np.unique(kinds):
                trumps, bowers, aces = map(int, np.unravel_index(kind, shape))
                some = rows[kinds == kind]
                cell = Cell(position, bid_round, name, trumps, BOWERS[bowers], aces, len(some), [])
                yield _Kind(cell, suit, hands[some], upcards[some])


def _describe(hands: Array, suit: int) -> tuple[Array, Array, Array]:
    """Trumps, an index into BOWERS, and side aces."""
    right, left = ((hands >> card_of(s, JACK)) & 1 for s in (suit, same_colour_suit(suit)))
    aces = sum(bit(card_of(side, ACE)) for side in range(SUITS) if side != suit)
    return (
        np.bitwise_count(hands & CARDS_IN[suit, suit]),
        2 * right + left,
        np.bitwise_count(hands & aces),
    )


def _length(hands: Array, suit: int) -> Array:
    """Orders suits by their trumps, and then by their bowers."""
    trumps, bowers, _ = _describe(hands, suit)
    return len(BOWERS) * trumps + bowers  # type: ignore[no-any-return]


def _weighed(
    lookahead: Lookahead, kind: _Kind, score: Sequence[int], rules: Rules, deals: int, seed: int
) -> Cell:
    cell, random = kind.cell, np.random.default_rng(seed)
    passes = cell.position - 1 + SEATS * (cell.round - 1)
    proposals = round(deals * min(_PROPOSALS_PER_PASS**passes, _MOST_PROPOSALS))
    states = new_tables(seed, np.arange(proposals), rules)
    states["current"]["score"], own = score, random.integers(len(kind.hands), size=proposals)
    _deal_around(states, kind.hands[own], kind.upcards[own], -cell.position % SEATS)
    weights, habits = np.full(proposals, 1 / proposals), unknown_policy_model(lookahead.judge)
    for room in np.geomspace(proposals, deals, passes + 1)[1:].round().astype(int):
        tables = np.arange(len(states))
        weights = weights * habits(Views(views_at(states, tables)))[:, PASS]
        try_step(states, tables, np.full(len(states), PASS))
        rows, boosts = thinned(weights, room, random)
        states, weights = states.take(rows), weights[rows] * boosts
    views, reach = views_at(states, np.arange(1)), float(weights.sum())
    bids = [bid for bid in (PASS, CALL + kind.suit, ALONE + kind.suit) if has(views[0].legal, bid)]
    weights /= reach
    trial = lookahead.try_actions(Belief(states, weights, weights**2), bids)
    options = build_options(trial, {bid: [bid] for bid in bids}, candidates_of(views)[0])
    return replace(cell, share=cell.share * reach, options=options)


@entry_point
def _deal_around(states: Array, hands: Array, upcards: Array, dealer: int) -> None:
    """Give South its hand and turn its card. The other cards keep their shuffled order."""
    for table, state in enumerate(states):
        shuffled, place = state.deck.copy(), HAND_SIZE
        for card in shuffled:
            if not has(hands[table] | bit(upcards[table]), card):
                state.deck[place + (place >= UPCARD_POSITION)], place = card, place + 1
        for position in range(HAND_SIZE):
            state.deck[position] = nth(hands[table], position)
        state.deck[UPCARD_POSITION] = upcards[table]
        engine.deal(state, dealer)
