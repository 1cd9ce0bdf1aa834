"""Measures the champion's bids and its search.

All matches are in duplicate, and each ± is half the width of a 95% interval.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks import SEED
from benchmarks.formatting import format_points, format_points_per_hand
from benchmarks.rows import Rows
from euchre_agents import Agent, make
from euchre_env import BatchEnv, Views
from euchre_env.core.actions import ALONE, PASS
from euchre_env.core.state import BID, SEATS, Array
from euchre_evaluation import evaluate

SEARCH_SEED = 2040
SEARCH_HANDS = 5000
MODELLED_OPPONENTS = ("heuristic", "club", "champion")
HYBRID_HANDS = 200_000
POSITION_NAMES = ("first", "second", "third", "dealer")  # This is the order of bidding.

Selector = Callable[[Array], Array]
"""Maps view records `[views]` to a boolean mask `[views]` of the selected decisions."""


class HybridAgent(Agent):
    """Plays as the champion in the selected decisions, and as the heuristic in all others."""

    batch_size = 8192
    thread_safe = True

    def __init__(self, selector: Selector) -> None:
        self.selector = selector
        self.heuristic = make("heuristic")
        self.champion = make("champion")

    def act(self, views: Views) -> Array:
        actions = self.heuristic.act(views)
        selected = self.selector(views.records)
        if selected.any():
            actions[selected] = self.champion.act(views[selected])
        return actions


def search_gains() -> Rows:
    """Measure what `master`, which is the champion with search, gains over the champion."""
    yield "opponents", "`master` less `champion`"
    gains = {}
    # Each opponent has deals of its own, so that the gains are independent.
    for seed, opponent in enumerate((*MODELLED_OPPONENTS, "champion-v1"), SEARCH_SEED):
        gains[opponent] = search_gain(opponent, seed)
        yield f"`{opponent}`", format_points(*gains[opponent])
    means, margins = np.array([gains[opponent] for opponent in MODELLED_OPPONENTS]).T
    margin = np.linalg.norm(margins) / len(margins)
    yield "the mean of the first three", format_points(means.mean(), margin)


def search_gain(opponent: str, seed: int) -> tuple[float, float]:
    """Return the luck-adjusted gain over the champion in the same seats, and its margin."""
    result = evaluate(
        "master", opponent, hands=SEARCH_HANDS, luck_adjusted=True, reference="champion", seed=seed
    )
    low, high = result.gain_ci
    return result.gain, (high - low) / 2


def bidding_rates() -> Rows:
    """Compare how often the champion and the heuristic call and go alone in the same positions."""
    yield "round", "seat", "calls", "`heuristic`", "alone", "`heuristic`", "gain a hand"
    views = self_play_views("heuristic")
    agents = [make("champion"), make("heuristic")]
    for bid_round in (1, 2):
        for position, position_name in enumerate(POSITION_NAMES):
            selector = partial(is_bid_at, bid_round=bid_round, position=position)
            selected_views = views[selector(views.records)]
            bids_by_agent = [agent.act(selected_views) for agent in agents]
            call_rates = [f"{np.mean(bids != PASS):.0%}" for bids in bids_by_agent]
            alone_rates = [f"{np.mean(bids >= ALONE):.1%}" for bids in bids_by_agent]
            yield str(bid_round), position_name, *call_rates, *alone_rates, hybrid_gain(selector)


def is_bid_at(records: Array, bid_round: int, position: int) -> Array:
    """Select the bids of one round and position, where position 0 is left of the dealer."""
    positions = (records["seat"] - records["dealer"] - 1) % SEATS
    in_round = (records["phase"] == BID) & (records["bid_round"] == bid_round)
    return in_round & (positions == position)


def hybrid_gain(selector: Selector) -> str:
    """Measure the points a hand that the heuristic gains when the champion takes some decisions."""
    match = evaluate(HybridAgent(selector), "heuristic", hands=HYBRID_HANDS, seed=SEED)
    return format_points_per_hand(match)


def self_play_views(spec: str, tables: int = 2000, steps: int = 500) -> Views:
    """Collect `tables * steps` views from an agent's games against itself."""
    env = BatchEnv(tables)
    env.reset(SEED)
    agent = make(spec)
    records = []
    for _ in range(steps):
        views = env.views()
        records.append(views.records.copy())
        env.step(agent.act(views))
    return Views(np.concatenate(records))
