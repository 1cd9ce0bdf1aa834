"""Agents that are built to mislead a luck-adjusted rating."""

import numpy as np

from euchre_agents import Agent, make
from euchre_agents.agent import legal_masks
from euchre_env import Views
from euchre_env._support.bits import bit, to_set
from euchre_env.core.actions import ALONE, PASS
from euchre_env.core.cards import ACE, JACK, SUITS, card_of, printed_suit, same_colour_suit
from euchre_env.core.state import BID, SEATS, Array

_JACKS = sum(1 << card_of(suit, JACK) for suit in range(SUITS))
# These are sets of cards, by trump suit.
_BOWERS = np.array(
    [to_set([card_of(suit, JACK), card_of(same_colour_suit(suit), JACK)]) for suit in range(SUITS)]
)
_TOP_THREE_TRUMPS = _BOWERS | [bit(card_of(suit, ACE)) for suit in range(SUITS)]


class _HeuristicVariant(Agent):
    batch_size = 4096
    thread_safe = True

    def __init__(self) -> None:
        self.heuristic = make("builtin:heuristic")


class Gambler(_HeuristicVariant):
    """Plays as `heuristic`, but goes alone on any cards at one bid in `one_in`."""

    def __init__(self, one_in: int) -> None:
        super().__init__()
        self.one_in = one_in

    def act(self, views: Views) -> Array:
        gambles = (views.records["phase"] == BID) & (views.records["seed"] % self.one_in == 0)
        return np.where(gambles, _first_lone_call(views), self.heuristic.act(views))


class Signaller(_HeuristicVariant):
    """A partnership with a convention, so that no outside model reads the partner's cards right.

    The first to bid passes with a jack, and otherwise calls. Its partner counts on that jack.
    """

    def act(self, views: Views) -> Array:
        records = views.records
        place = (records["seat"] - records["dealer"] - 1) % SEATS
        in_round_one = (records["phase"] == BID) & (records["bid_round"] == 1)
        has_jack = records["hand"] & _JACKS != 0
        calls = np.where(place < 2, ~has_jack, has_jack)
        bids = np.where(calls, _first_lone_call(views) - SUITS, legal_masks(views).argmax(1))
        return np.where(in_round_one, bids, self.heuristic.act(views))


class ColourBlind(_HeuristicVariant):
    """Names a suit of the wrong colour when it goes alone in round two with both bowers."""

    def act(self, views: Views) -> Array:
        actions = self.heuristic.act(views)
        blunders = _goes_alone_with(_BOWERS, views, actions) & (views.records["bid_round"] == 2)
        wrong_suit = (actions - ALONE + 2) % SUITS  # The suits of one colour are neighbours.
        is_turned_down = wrong_suit == printed_suit(views.records["upcard"])
        wrong_suit = np.where(is_turned_down, same_colour_suit(wrong_suit), wrong_suit)
        return np.where(blunders, ALONE + wrong_suit, actions)


class LonerPasser(_HeuristicVariant):
    """Passes where it would go alone with the three highest trumps. It must be free to pass."""

    def act(self, views: Views) -> Array:
        actions = self.heuristic.act(views)
        return np.where(_goes_alone_with(_TOP_THREE_TRUMPS, views, actions), PASS, actions)


def _goes_alone_with(cards_by_suit: Array, views: Views, actions: Array) -> Array:
    cards = cards_by_suit[(actions - ALONE) % SUITS]
    has_cards = views.records["hand"] & cards == cards
    return (views.records["phase"] == BID) & (actions >= ALONE) & has_cards


def _first_lone_call(views: Views) -> Array:
    return ALONE + legal_masks(views)[:, ALONE:].argmax(1)
