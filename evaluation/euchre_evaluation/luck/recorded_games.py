"""Each player's luck-adjusted rating in a recorded game: its gain over `heuristic` in its seat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import BOT_KINDS
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import HEURISTIC_INDEX
from euchre_agents.search.position import Position
from euchre_agents.specs import CHAMPIONS, as_built_in, make
from euchre_env._support.bits import bit
from euchre_env._support.threads import map_in_threads
from euchre_env.core.actions import action_id
from euchre_env.core.record_arrays import StateArray, blank_states, contiguous
from euchre_env.core.state import HAND_SIZE, SEAT_NAMES, SEATS
from euchre_env.records import GameRecord, RecordedDeal
from euchre_env.table import Deal, Table
from euchre_env.view import Views
from euchre_evaluation.luck.departures import expected_gain
from euchre_evaluation.luck.known_table import KnownTable
from euchre_evaluation.matches.decisions import decisions_in, points_are_certain, position_seed

_REFERENCE = "builtin:heuristic"
_MODELLED_WORLDS = 150
# A record's names are text from anywhere, so only these are ever turned into agents.
_KNOWN_NAMES = (*BOT_KINDS, "champion", *CHAMPIONS)

Choices = Sequence[tuple[Views, str]]
"""One seat's choices in one hand: its one view, and the action that it took."""


@dataclass(frozen=True)
class Rating:
    """One seat's luck-adjusted gains over `heuristic` in one game."""

    gains: list[float]  # in points, for each hand in which the record shows what the seat knew
    approximate: bool  # whether the other players' policies had to be modelled


class RecordedGame:
    """A game whose seats are to be rated.

    A rating is unbiased if the record shows every card, and the three other players are built-in
    bots or networks. Otherwise the opponent model of `lookahead` stands in for those players.
    """

    def __init__(self, record: GameRecord, lookahead: Lookahead) -> None:
        self._lookahead = lookahead
        self._reference = make(_REFERENCE)
        self._hands = _complete_hands(record.deals)
        self._known = [
            _known_player(name, seat, self._hands) for seat, name in enumerate(record.players)
        ]

    def rate(self, seat: int, by_hand: Sequence[Choices], threads: int) -> Rating:
        """Rate `seat`, given its choices in each hand in which the record shows what it knew."""
        players = [None if other == seat else self._known[other] for other in range(SEATS)]
        if players.count(None) == 1:
            gains = KnownTable(players, self._reference).gains(self._hands, threads)
            return Rating(gains.sum(1).tolist(), approximate=False)

        def gain_in_hand(choices: Choices) -> float:
            return sum((self._modelled_gain(seat, *choice) for choice in choices), 0.0)

        return Rating(list(map_in_threads(gain_in_hand, by_hand, threads)), approximate=True)

    def _modelled_gain(self, seat: int, views: Views, played: str) -> float:
        action = action_id(played)
        (reference_action,) = self._reference.act(views)
        if action == reference_action or points_are_certain(views.records[0]):
            return 0.0
        seed = position_seed(views[0], 0)
        belief = self._lookahead.infer_belief(Position(views.records), _MODELLED_WORLDS, seed)
        belief.agents[:, seat] = HEURISTIC_INDEX
        return expected_gain(belief, self._lookahead.model.lineup, action, reference_action)


def _complete_hands(deals: Sequence[RecordedDeal]) -> StateArray:
    """The deals as states, or no states if any deal leaves out a card or its result."""
    states = blank_states(len(deals))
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


def _known_player(name: str, seat: int, hands: StateArray) -> Agent | None:
    """The built-in agent that a seat is named after, if it could have made all the seat's moves."""
    spec = name.removesuffix(f" ({SEAT_NAMES[seat]})")
    if spec not in _KNOWN_NAMES or not len(hands):
        return None
    agent = make(as_built_in(spec))
    states, actions, _ = decisions_in(hands, bit(seat), stop_early=True)
    probabilities = agent.probabilities(Views(contiguous(states["current"])))
    return agent if probabilities[np.arange(len(actions)), actions].all() else None
