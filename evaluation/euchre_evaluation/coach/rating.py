"""Each player's luck-adjusted rating in a recorded game: its gain over `heuristic` in its seat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import BOT_KINDS
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import HEURISTIC_INDEX
from euchre_agents.specs import CHAMPIONS, as_built_in, make
from euchre_env._support.bits import bit
from euchre_env._support.threads import map_in_threads
from euchre_env.core.actions import action_id
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS
from euchre_env.core.state import HAND_SIZE, SEAT_NAMES, SEATS, STATE, Array
from euchre_env.records import GameRecord, RecordedDeal
from euchre_env.table import Deal, Table
from euchre_env.view import Views
from euchre_evaluation.coach.choices import Choice, DealChoices
from euchre_evaluation.coach.judge import position_seed
from euchre_evaluation.luck.departures import can_matter, decisions_in, expected_gain
from euchre_evaluation.luck.known_table import KnownTable
from euchre_evaluation.matches.intervals import Estimate, RunningSums

REFERENCE = "builtin:heuristic"
_MODELLED_WORLDS = 150
# A record's names are text from anywhere, so only these are ever turned into agents.
_KNOWN_NAMES = (*BOT_KINDS, "champion", *CHAMPIONS)
# This is the size, in points, of the pseudo-observations that widen the interval. It is smaller
# than in a match, as people depart from the reference so often that few hands show the usual costs.
_RARE_CHANGE = 0.5
_LARGEST_GAIN = 2 * MAX_LONE_MARCH_POINTS  # The interval of a single hand would be unbounded.


@dataclass(frozen=True)
class Rating:
    """One seat's luck-adjusted gains over `heuristic` in one game."""

    gains: list[float]  # in points, for each hand in which the record shows what the seat knew
    approximate: bool  # whether the other players' policies had to be modelled


def mean_gain(gains: Sequence[float]) -> Estimate:
    """The points a hand of one or more hands' `gains`."""
    sums = RunningSums()
    sums.add(gains=RunningSums.to_units(np.array(gains)), hands=np.ones(len(gains)))
    limit = max(_LARGEST_GAIN, *map(abs, gains))
    return sums.ratio_of_units("gains", "hands", _RARE_CHANGE).within(-limit, limit)


def rate_seats(
    record: GameRecord,
    by_deal: Sequence[DealChoices],
    lookahead: Lookahead,
    seats: Sequence[int],
    threads: int,
) -> list[Rating]:
    """Rate each of `seats`, given the choices in each of the record's deals.

    A rating is unbiased if the record shows every card, and the three other players are built-in
    bots or networks. Otherwise the opponent model of `lookahead` stands in for those players.
    """
    reference = make(REFERENCE)
    hands = _complete_hands(record.deals)
    known = [_known_player(record.players[seat], seat, hands) for seat in range(SEATS)]
    ratings = []
    for seat in seats:
        players = [None if other == seat else known[other] for other in range(SEATS)]
        if players.count(None) == 1:
            gains = KnownTable(players, reference).gains(hands, threads).sum(1).tolist()
            ratings.append(Rating(gains, approximate=False))
        else:
            gains = _modelled_gains(by_deal, seat, lookahead, reference, threads)
            ratings.append(Rating(gains, approximate=True))
    return ratings


def _complete_hands(deals: Sequence[RecordedDeal]) -> Array:
    """The deals as STATE records, or no records if any deal leaves out a card or its result."""
    states = np.zeros(len(deals), STATE)
    for row, deal in enumerate(deals):
        dealt = [[card for card in cards if card != deal.upcard] for cards in deal.cards]
        history = [action for _, _, action in deal.moves if action]
        shows_every_card = all(len(cards) == HAND_SIZE for cards in dealt)
        if not (deal.upcard and shows_every_card and len(history) == len(deal.moves)):
            return states[:0]
        cards = Deal(dealt, deal.upcard)
        table = Table(deal.rules, deal=cards, dealer=deal.dealer, score=deal.score, history=history)
        if not table.hand_is_over:
            return states[:0]
        states[row] = table.record
    return states


def _known_player(name: str, seat: int, hands: Array) -> Agent | None:
    """The built-in agent that a seat is named after, if it could have made all the seat's moves."""
    spec = name.removesuffix(f" ({SEAT_NAMES[seat]})")
    if spec not in _KNOWN_NAMES or not len(hands):
        return None
    agent = make(as_built_in(spec))
    positions, actions, _ = decisions_in(hands, bit(seat))
    probabilities = agent.probabilities(Views(np.ascontiguousarray(positions["current"])))
    return agent if probabilities[np.arange(len(actions)), actions].all() else None


def _modelled_gains(
    by_deal: Sequence[DealChoices], seat: int, lookahead: Lookahead, reference: Agent, threads: int
) -> list[float]:
    def gain(choice: Choice) -> float:
        views = choice.views
        action = action_id(choice.played)
        (reference_action,) = reference.act(views)
        if action == reference_action or not can_matter(views.records[0]):
            return 0.0
        belief = lookahead.infer_belief(views.records, _MODELLED_WORLDS, position_seed(views, 0))
        belief.agents[:, seat] = HEURISTIC_INDEX
        return expected_gain(belief, lookahead.model.lineup, action, reference_action)

    def gain_in_hand(deal: DealChoices) -> float:
        own = [choice for choice in deal.choices if choice.views.records["seat"][0] == seat]
        return sum(map(gain, own), 0.0)

    followed = [deal for deal in by_deal if seat in deal.followed_seats]
    return list(map_in_threads(gain_in_hand, followed, threads))
