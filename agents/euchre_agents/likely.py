"""Samples from a seat's belief about the hidden cards, as tables for a user's own search."""

from functools import cache

import numpy as np

from euchre_agents.search.lookahead import MAX_WORLDS, Lookahead
from euchre_agents.search.position import Position
from euchre_agents.specs import AgentLike, make
from euchre_env.core.rng import checked_seed, child_seed
from euchre_env.errors import whole_number
from euchre_env.table import Table
from euchre_env.view import View, Views


def likely_tables(view: View, n: int, seed: int = 0, judge: AgentLike | None = None) -> list[Table]:
    """`n` tables at the view's position, drawn by how well their cards explain the moves so far.

    The other seats follow docs/methods/search.md#the-opponent-model. Its blueprint policy is the
    trained network `judge`, which is the champion by default.
    """
    lookahead = _champion_lookahead() if judge is None else Lookahead(make(judge))
    n = whole_number("n", n, 1, MAX_WORLDS)
    seed = checked_seed(seed)
    belief = lookahead.infer_belief(Position(Views.of([view]).records), n, seed)

    # Systematic resampling takes each of `n` equally likely worlds exactly once.
    random = np.random.default_rng(child_seed(seed))
    quantiles = (random.random() + random.permutation(n)) / n
    states = belief.states.take(np.searchsorted(belief.weights.cumsum()[:-1], quantiles))
    states["policy_key"] ^= np.arange(n)  # Copies of one world get different random bits.
    return [Table.from_state(state) for state in states]


@cache
def _champion_lookahead() -> Lookahead:
    return Lookahead(make("builtin:champion"))
