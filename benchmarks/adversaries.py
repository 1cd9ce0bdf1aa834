"""Agents that are built to mislead a luck-adjusted rating."""

import numpy as np

from euchre_agents import Agent, make
from euchre_agents.agent import legal_masks
from euchre_env import Views
from euchre_env.core.actions import ALONE
from euchre_env.core.cards import JACK, SUITS, card_of
from euchre_env.core.state import BID, SEATS, Array

_JACKS = sum(1 << card_of(suit, JACK) for suit in range(SUITS))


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


def _first_lone_call(views: Views) -> Array:
    return ALONE + legal_masks(views)[:, ALONE:].argmax(1)
