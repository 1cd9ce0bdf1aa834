"""Beliefs: the posterior over worlds, given one seat's view and a model of each player.

`holdings.py` weights each seat's hands, `deals.py` combines them into deals, and this module adds
the kind of player in each seat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from euchre_agents.rollout.lineup import AGENT_INDEX, same_seats
from euchre_agents.search.deals import build_states, combine_holdings
from euchre_agents.search.holdings import Holdings, infer_holdings
from euchre_agents.search.opponent_model import SeatModel
from euchre_agents.search.position import Position
from euchre_agents.search.subsampling import priority_sample
from euchre_env._support.threads import map_in_threads
from euchre_env.core.engine import left_of, partner_of
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import MAX_SEED
from euchre_env.core.state import SEATS, Array
from euchre_env.sampling import sample_states

# The worlds are chosen from several times as many deals, so that few of them share a deal.
_DEALS_PER_WORLD = 3


class Belief(NamedTuple):
    """Weighted worlds in a random order, so that any prefix of them is a fair sample.

    The sampling variance of a weighted mean over them is `variance_weights @ deviations**2`,
    where `deviations` are the worlds' values minus that mean.
    """

    states: StateArray  # [worlds]
    agents: Array  # [worlds, SEATS]: who plays each seat, as indices into the model's `Lineup`
    weights: Array  # [worlds], adding up to 1
    variance_weights: Array  # [worlds]: zeros if no possible world was left out


def infer_belief(
    position: Position,
    models: Sequence[SeatModel],
    most_worlds: int,
    most_hands: int,
    seed: int,
    threads: int = 1,
) -> Belief:
    """The belief of the viewer of `position`.

    `models` has one model for each seat. For each move, it is evaluated on at most `most_hands` of
    that seat's possible hands.
    """
    random = np.random.default_rng(seed)
    *seat_seeds, key = random.integers(MAX_SEED // 2, size=SEATS + 1).tolist()
    viewer = position.viewer

    def infer_seat(seat: int) -> Holdings:
        return infer_holdings(position, seat, models[seat], most_hands, seat_seeds[seat])

    holdings = list(map_in_threads(infer_seat, range(SEATS), threads))
    deals = combine_holdings(holdings, _DEALS_PER_WORLD * most_worlds, random)
    if not len(deals.rows):
        # Every combination that was tried holds some card twice, so fall back on the prior.
        priors = [np.tile(model.prior, (most_worlds, 1)) for model in models]
        states = sample_states(position.record, most_worlds, key)
        return belief_over(states, priors, np.ones(most_worlds), models, random)

    by_kind = [seat.by_kind[rows] for seat, rows in zip(holdings, deals.rows.T, strict=True)]
    joint = _joint_weights(by_kind, deals.weights, models, viewer)
    kept, importance = priority_sample(joint.ravel(), most_worlds, random)
    order = random.permutation(len(kept))
    kept = kept[order]
    importance = importance[order]
    kept_deals, opponents_kinds, partners_kinds = np.unravel_index(kept, joint.shape)
    weights = joint.take(kept) * importance
    weights /= weights.sum()

    # The finite population correction is 1 minus a world's inclusion probability.
    population_correction = 1 - deals.inclusion[kept_deals] / importance
    # Subsampling the hands adds variance too. Each of the three other seats is taken to cause a
    # third of the variance between worlds.
    hands_factor = sum(seat.variance_factor for seat in holdings)
    variance_weights = weights**2 * population_correction + weights * hands_factor / (SEATS - 1)

    states = build_states(position, holdings, deals.rows[kept_deals], key)
    agents = _agents(models, viewer, opponents_kinds, partners_kinds)
    return Belief(states, agents, weights, variance_weights)


def uniform_belief(position: Position, worlds: int, agent: int, seed: int) -> Belief:
    """A belief that ignores the moves. The `Lineup`'s agent number `agent` plays every seat."""
    weights = np.full(worlds, 1 / worlds)
    states = sample_states(position.record, worlds, seed)
    return Belief(states, same_seats(agent, worlds), weights, weights**2)


def belief_over(
    states: StateArray,
    by_kind: Sequence[Array],
    weights: Array,
    models: Sequence[SeatModel],
    random: np.random.Generator,
) -> Belief:
    """Make a belief of independently sampled worlds, by drawing the players of each.

    The viewer is to act in all `states`. `by_kind` and `weights` are as in `_joint_weights`.
    """
    viewer = int(states["current"]["seat"][0])
    joint = _joint_weights(by_kind, weights, models, viewer)
    cumulative = joint.reshape(len(states), -1).cumsum(1)
    totals = cumulative[:, -1]
    drawn = (cumulative < (random.random(len(states)) * totals)[:, None]).sum(1)
    agents = _agents(models, viewer, *np.unravel_index(drawn, joint.shape[1:]))
    world_weights = totals / totals.sum()
    return Belief(states, agents, world_weights, world_weights**2)


def _joint_weights(
    by_kind: Sequence[Array], weights: Array, models: Sequence[SeatModel], viewer: int
) -> Array:
    """The posterior as `[deals, opponents' kind, partner's kind]`. The opponents are of one kind.

    `by_kind` has each seat's `[deals, kinds]` posterior over its kind, up to a factor in each row.
    `weights` is the `[deals]` posterior that would hold if the seats' kinds were independent.
    """
    seats = [(viewer + distance) % SEATS for distance in range(1, SEATS)]
    left, partner, right = (by_kind[seat] / by_kind[seat].sum(1)[:, None] for seat in seats)
    # Both opponents' posteriors contain the prior, which must count only once.
    opponents = left * right / models[left_of(viewer)].prior
    return np.einsum("d,do,dp->dop", weights, opponents, partner)  # type: ignore[no-any-return]


def _agents(
    models: Sequence[SeatModel], viewer: int, opponents_kinds: Array, partners_kinds: Array
) -> Array:
    """`Belief.agents` for the `[worlds]` kinds. The viewer is of the first kind in its model."""
    agents = np.empty((len(opponents_kinds), SEATS), AGENT_INDEX)
    for seat, model in enumerate(models):
        if seat == viewer:
            agents[:, seat] = model.agents[0]
        elif seat == partner_of(viewer):
            agents[:, seat] = model.agents[partners_kinds]
        else:
            agents[:, seat] = model.agents[opponents_kinds]
    return agents
