"""Deals of the hidden cards that explain the moves so far, as tables."""

from functools import cache

import numpy as np

from euchre_agents.search.lookahead import MAX_WORLDS, Lookahead
from euchre_agents.specs import AgentLike, make
from euchre_env.core.rng import checked_seed, child_seed
from euchre_env.errors import whole_number
from euchre_env.table import Table
from euchre_env.view import View, Views


def likely_tables(view: View, n: int, seed: int = 0, judge: AgentLike | None = None) -> list[Table]:
    """`n` tables at the view's position, each as often as its cards explain the bids and plays.

    The other seats are taken to play much as the trained network `judge`, by default the champion.
    """
    lookahead = _champions() if judge is None else Lookahead(make(judge))
    n, seed = whole_number("n", n, 1, MAX_WORLDS), checked_seed(seed)
    states, weights, _ = lookahead.believe(Views.of([view]).records, n, seed)
    # Evenly spaced draws take each of equally likely worlds just once.
    random = np.random.default_rng(child_seed(seed))
    rows = np.searchsorted(weights.cumsum()[:-1], (random.random() + random.permutation(n)) / n)
    states = states.take(rows)
    states["policy_key"] ^= np.arange(n)
    return [Table.from_state(state) for state in states]


@cache
def _champions() -> Lookahead:
    return Lookahead(make("champion"))
