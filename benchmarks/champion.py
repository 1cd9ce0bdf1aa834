"""Measures the tables in the champion's model card: `python -m benchmarks.champion [SECTION ...]`.

All matches are in duplicate, and each ± is half the width of a 95% interval.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.sections import Rows, print_sections
from euchre_agents import Agent, make
from euchre_agents.candidates import candidates_of
from euchre_env import BatchEnv, Rules, Views
from euchre_env.core.actions import ALONE, PASS
from euchre_env.core.state import BID, DISCARD, PLAY, SEATS, TRICKS, Array
from euchre_evaluation import MatchResult, evaluate

SEED = 2027  # No training, tuning or choice of weights has seen the deals of this seed.
RULES = {"default rules": Rules(), "stick the dealer": Rules(stick_the_dealer=True)}
MATCH_SIZES = {
    "random": (4000, "games"),
    "random-cards": (4000, "games"),
    "novice": (4000, "games"),
    "club": (10_000, "games"),
    "heuristic": (20_000, "games"),
    "pimc": (30_000, "hands"),
    "champion-v1": (20_000, "games"),
}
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


def match_results() -> Rows:
    """Rate the champion against each opponent, under both sets of rules."""
    yield "against", "played", "points a hand", "games won", "stick the dealer", "games won"
    for opponent in MATCH_SIZES:
        yield f"`{opponent}`", *match_cells(opponent)
    yield "`heuristic`, with one as partner", *match_cells("heuristic", partner="heuristic")


def match_cells(opponent: str, partner: str | None = None) -> list[str]:
    count, unit = MATCH_SIZES[opponent]
    size = {unit: count}
    cells = [f"{count:,} {unit}"]
    for rules in RULES.values():
        match = evaluate("champion", opponent, partner_a=partner, rules=rules, seed=SEED, **size)
        cells += [format_points_per_hand(match), format_win_rate(match)]
    return cells


def search_gains() -> Rows:
    """Measure what `master`, which is the champion with search, gains over the champion."""
    yield "opponents", "`master` less `champion`"
    gains = {}
    # Each opponent has deals of its own, so that the gains are independent.
    for seed, opponent in enumerate((*MODELLED_OPPONENTS, "champion-v1"), SEED):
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


def gain_by_decision() -> Rows:
    """Show which decisions the champion's advantage over the heuristic comes from."""
    yield "the champion decides", "gain a hand"
    yield "the bids", hybrid_gain(lambda records: records["phase"] == BID)
    yield "the discard", hybrid_gain(lambda records: records["phase"] == DISCARD)
    for trick in range(1, TRICKS):  # The card of the last trick is forced.
        yield f"trick {trick}", hybrid_gain(partial(is_card_in, trick=trick))
    yield "all of these", hybrid_gain(lambda records: np.ones(len(records), bool))


def pruned_choices() -> Rows:
    """Count how often each champion takes an action that the candidate filter would prune."""
    yield "in its own games", "choices that are no candidates", "in decisions"
    for spec in ("champion", "champion-v1"):
        views = self_play_views(spec, tables=500)
        actions = make(spec).act(views)
        is_candidate = candidates_of(views.records)[np.arange(len(views)), actions]
        yield f"`{spec}`", f"{np.sum(~is_candidate):,}", f"{len(views):,}"


def is_bid_at(records: Array, bid_round: int, position: int) -> Array:
    """Select the bids of one round and position, where position 0 is left of the dealer."""
    positions = (records["seat"] - records["dealer"] - 1) % SEATS
    in_round = (records["phase"] == BID) & (records["bid_round"] == bid_round)
    return in_round & (positions == position)


def is_card_in(records: Array, trick: int) -> Array:
    """Select the cards of one trick. Tricks are counted from 1."""
    current_trick = records["tricks_won"].sum(1) + 1
    return (records["phase"] == PLAY) & (current_trick == trick)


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


def format_points(value: float, margin: float) -> str:
    return f"{value:+.3f} ± {margin:.3f}"


def format_points_per_hand(match: MatchResult) -> str:
    low, high = match.points_per_hand_ci
    return format_points(match.points_per_hand, (high - low) / 2)


def format_win_rate(match: MatchResult) -> str:
    """A match of single hands has no win rate, and gets an empty cell."""
    if match.win_rate is None:
        return ""
    low, high = match.win_rate_ci
    return f"{match.win_rate:.1%} ± {(high - low) / 2:.1%}"


SECTIONS = {
    "results": match_results,
    "search": search_gains,
    "bidding": bidding_rates,
    "edge": gain_by_decision,
    "pointless": pruned_choices,
}

if __name__ == "__main__":
    print_sections(SECTIONS)
