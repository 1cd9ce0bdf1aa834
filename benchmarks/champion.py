"""The tables of the champion's card: `python -m benchmarks.champion [SECTION ...]`."""

from functools import partial

import numpy as np

from benchmarks.sections import print_tables
from euchre_agents import Agent, make
from euchre_agents.candidates import candidates_of
from euchre_env import BatchEnv, Rules, Views
from euchre_env.core.actions import ALONE, PASS
from euchre_env.core.state import BID, DISCARD, PLAY, SEATS
from euchre_evaluation import evaluate, tournament

SEED = 2027  # which no training, tuning or choice of weights has seen
RULES = {"default rules": Rules(), "stick the dealer": Rules(stick_the_dealer=True)}
OPPONENTS = {
    "random": {"games": 4000},
    "random-cards": {"games": 4000},
    "novice": {"games": 4000},
    "club": {"games": 10_000},
    "heuristic": {"games": 20_000},
    "pimc": {"hands": 30_000},
    "champion-v1": {"games": 20_000},
}
SEARCH_HANDS, PART_HANDS = 6000, 200_000
PLACES = "first", "second", "third", "dealer"


class Relief(Agent):
    """The heuristic, but for the decisions that `takes` marks, which are the champion's."""

    batch_size, thread_safe = 8192, True

    def __init__(self, takes):
        self.takes, self.regular, self.champion = takes, make("heuristic"), make("champion")

    def act(self, views):
        actions, taken = self.regular.act(views), self.takes(views.records)
        if taken.any():
            actions[taken] = self.champion.act(views[taken])
        return actions


def is_bid(views, bid_round, place):
    at_place = (views["seat"] - views["dealer"] - 1) % SEATS == place
    return (views["phase"] == BID) & (views["bid_round"] == bid_round) & at_place


def is_card(views, trick):
    return (views["phase"] == PLAY) & (views["tricks_won"].sum(1) + 1 == trick)


def points(value, interval):
    return f"{value:+.3f} ± {(interval[1] - interval[0]) / 2:.3f}"


def points_of(match):
    return points(match.points_per_hand, match.points_per_hand_ci)


def games_won(match):
    if match.win_rate is None:
        return ""
    low, high = match.win_rate_ci
    return f"{match.win_rate:.1%} ± {(high - low) / 2:.1%}"


def gain(takes):
    return points_of(evaluate(Relief(takes), "heuristic", hands=PART_HANDS, seed=SEED))


def positions(player, tables=2000, steps=500):
    """The views of its games against itself."""
    env, agent, seen = BatchEnv(tables), make(player), []
    env.reset(SEED)
    for _ in range(steps):
        views = env.views()
        seen.append(views.records.copy())
        env.step(agent.act(views))
    return Views(np.concatenate(seen))


def results():
    yield "against", "played", "points a hand", "games won", "stick the dealer", "games won"
    matches = [(f"`{name}`", name, size, None) for name, size in OPPONENTS.items()]
    matches += [("`heuristic`, with one as partner", "heuristic", {"games": 20_000}, "heuristic")]
    for label, opponent, size, partner in matches:
        ((unit, count),), cells = size.items(), []
        for rules in RULES.values():
            match = evaluate(
                "champion", opponent, partner_a=partner, rules=rules, seed=SEED, **size
            )
            cells += points_of(match), games_won(match)
        yield label, f"{count:,} {unit}", *cells


def search():
    yield f"over {SEARCH_HANDS:,} hands", *RULES
    sizes = [{"hands": SEARCH_HANDS, "rules": rules, "seed": SEED} for rules in RULES.values()]
    yield (
        "`master` against `champion`",
        *(points_of(evaluate("master", "champion", **size)) for size in sizes),
    )
    yield (
        "`master` against `heuristic`, less `champion`'s result on those deals",
        *(points(*search_gain(**size)) for size in sizes),
    )


def search_gain(**size):
    _, second = tournament(["master", "champion"], against=["heuristic"], **size).standings
    return abs(second.behind) * (1 if second.agent == "champion" else -1), second.behind_ci


def bidding():
    yield "round", "seat", "calls", "`heuristic`", "alone", "`heuristic`", "gain a hand"
    views, agents = positions("heuristic"), (make("champion"), make("heuristic"))
    for bid_round in (1, 2):
        for place, name in enumerate(PLACES):
            takes = partial(is_bid, bid_round=bid_round, place=place)
            bids = [agent.act(views[takes(views.records)]) for agent in agents]
            calls = [f"{np.mean(actions != PASS):.0%}" for actions in bids]
            loners = [f"{np.mean(actions >= ALONE):.1%}" for actions in bids]
            yield str(bid_round), name, *calls, *loners, gain(takes)


def edge():
    yield "the champion decides", "gain a hand"
    yield "the bids", gain(lambda views: views["phase"] == BID)
    yield "the discard", gain(lambda views: views["phase"] == DISCARD)
    for trick in range(1, 5):
        yield f"trick {trick}", gain(partial(is_card, trick=trick))
    yield "all of these", gain(lambda views: np.ones(len(views), bool))


def pointless():
    yield "in its own games", "choices that are no candidates", "in decisions"
    for player in ("champion", "champion-v1"):
        views = positions(player, tables=500)
        sensible = candidates_of(views.records)[np.arange(len(views)), make(player).act(views)]
        yield f"`{player}`", f"{np.sum(~sensible):,}", f"{len(views):,}"


print_tables({table.__name__: table for table in (results, search, bidding, edge, pointless)})
