"""Rolling actions out over a belief's worlds, and the results' means and standard errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from euchre_agents.match_equity import MatchEquity
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.beliefs import Belief
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core.engine import team_of
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import TEAMS, Array, ByTeam, record_dtype
from euchre_env.core.state_arrays import try_step

# These are the numbers of rollouts in a batch. Small batches spread evenly over several threads.
_SERIAL_BATCH = 4096
_PARALLEL_BATCH = 128


class Ending:
    """The fields of a finished hand's view that give its result."""

    points: ByTeam
    tricks_won: ByTeam
    maker: int


ENDING = record_dtype(Ending)


@dataclass(frozen=True)
class RolloutResults:
    """How the hand ended after each action in each world.

    All actions share the same worlds, so much of the noise cancels in their differences. An action
    may have been rolled out in only the first few worlds.
    """

    endings: Array  # ENDING [actions, worlds]
    counts: Array  # [actions]: each action has been rolled out in the worlds `[:count]`
    belief: Belief

    @classmethod
    def empty(cls, belief: Belief, actions: int) -> "RolloutResults":
        """Results with no rollouts yet. It must be the same seat's turn in all the worlds."""
        return cls(
            endings=np.zeros((actions, len(belief.states)), ENDING),
            counts=np.zeros(actions, int),
            belief=belief,
        )

    def roll_out(
        self, lineup: Lineup, actions: Array, counts: Array | None = None, threads: int = 1
    ) -> None:
        """Add rollouts until `actions[i]` is tried in the first `counts[i]` worlds, or in all."""
        if counts is None:
            counts = np.full(len(actions), len(self.belief.states))
        new_worlds = [np.arange(*span) for span in zip(self.counts, counts, strict=True)]
        # Each rollout has its action's row in `rows`, and its world in `worlds`.
        rows = np.repeat(np.arange(len(actions)), list(map(len, new_worlds)))
        worlds = np.concatenate(new_worlds)

        def play(batch: slice) -> None:
            states = self.belief.states.take(worlds[batch])
            try_step(states, np.arange(len(states)), actions[rows[batch]])
            lineup.play(states, self.belief.agents.take(worlds[batch], 0), stop_early=True)
            _copy_endings(states, rows[batch], worlds[batch], self.endings)

        batch_size = _PARALLEL_BATCH if threads > 1 else _SERIAL_BATCH
        list(map_in_threads(play, slices(len(rows), batch_size), threads))
        np.maximum(self.counts, counts, out=self.counts)

    @cached_property
    def equity(self) -> MatchEquity:
        """The match equity of the team that is to act."""
        return MatchEquity(self.belief.states[0].current)

    @property
    def points(self) -> Array:
        """`[actions, worlds]`: the team's points minus the other team's."""
        points = self.endings["points"]
        team = team_of(int(self.belief.states["current"]["seat"][0]))
        return np.asarray(points[..., team] - points[..., 1 - team], float)

    @property
    def rewards(self) -> Array:
        """`[actions, worlds]`: the change in the team's match equity, scaled to points."""
        return self.equity.reward(self.endings["points"])

    @property
    def win_offsets(self) -> Array:
        """`[actions, worlds]`: the team's match equity after the hand, minus `equity.origin`."""
        return self.equity.offset_after(self.endings["points"])

    def estimate(
        self, values: Array, baseline: int | None = None, rare_deviation: float = 0
    ) -> tuple[Array, Array]:
        """The weighted means of `[actions, worlds]` values and their standard errors, `[actions]`.

        Given the row of a `baseline` action, both describe the paired differences from that action.
        A small sample may miss a rare outcome, which would make its error too small. So each error
        includes one pseudo-observation that is `rare_deviation` away from the mean.
        """
        weights = self.belief.weights
        variance_weights = self.belief.variance_weights
        rolled_out = np.arange(len(weights)) < self.counts[:, None]
        # This factor makes the weights add up to 1 over the worlds that an action was tried in.
        normalizer = rolled_out / (rolled_out @ weights)[:, None]
        means = (normalizer * values) @ weights
        deviations = normalizer * (values - means[:, None])
        if not rolled_out.all():
            # Using only some of the worlds adds sampling variance, even if the belief is exact.
            variance_weights = np.maximum(variance_weights, weights**2)
        rare_variance = (normalizer[:, 0] * rare_deviation) ** 2 * variance_weights.max()
        if baseline is not None:
            means = means - means[baseline]
            deviations = deviations - deviations[baseline]
            rare_variance[baseline] = 0
        return means, np.sqrt(deviations**2 @ variance_weights + rare_variance)


@entry_point
def _copy_endings(finished: StateArray, rows: Array, worlds: Array, endings: Array) -> None:
    for table, state in enumerate(finished):
        ending = endings[rows[table], worlds[table]]
        ending.maker = state.current.maker
        for team in range(TEAMS):
            ending.points[team] = state.current.points[team]
            ending.tricks_won[team] = state.current.tricks_won[team]
