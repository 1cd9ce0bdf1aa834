"""Action values from one seat's view: the network rolls each action out over likely worlds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.match_equity import MatchEquity
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup
from euchre_agents.search import opponent_model
from euchre_agents.search.beliefs import Belief, believe
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core.engine import EUCHRE_POINTS, team_of
from euchre_env.core.state import SEATS, TEAMS, Array, ByTeam, record_dtype
from euchre_env.core.state_arrays import try_step
from euchre_env.errors import EuchreError, whole_number

MAX_WORLDS = 100_000
_HANDS_PER_WORLD, _LEAST_HANDS = 3, 200  # that are weighed for a seat
_ROLLOUTS_PER_PIECE = (4096, 128)  # on one thread, and shared out among several
_PILOT_WORLDS = 600
_JUDGE, _OPPONENT = range(2)  # places in the lineup
_BOOK_EVERY = 4  # worlds


class Ending:
    """Those fields of a finished hand's view that tell what it came to."""

    points: ByTeam
    tricks_won: ByTeam
    maker: int


ENDING = record_dtype(Ending)


@dataclass(frozen=True)
class Trial:
    """Some actions, played out on the same worlds. Figures are `[actions, worlds]`."""

    ends: Array  # ENDING
    tried: Array  # [actions]: on so many of the worlds, from the first
    weights: Array  # [worlds], as in a `Belief`
    noise: Array
    equity: MatchEquity

    @classmethod
    def of(cls, belief: Belief, actions: int) -> "Trial":
        """With nothing tried yet. One seat is to act in all of the belief's worlds."""
        ends, equity = (
            np.zeros((actions, len(belief.states)), ENDING),
            MatchEquity(belief.states[0].current),
        )
        return cls(ends, np.zeros(actions, int), belief.weights, belief.noise, equity)

    @property
    def points(self) -> Array:
        """What the viewer's team gained on the other."""
        paid, team = self.ends["points"], self.equity.team
        return np.asarray(paid[..., team] - paid[..., 1 - team], float)

    @property
    def win_offsets(self) -> Array:
        """That team's chance of winning the game afterwards, less `equity.origin`."""
        return self.equity.offset_after(self.ends["points"])

    def mean(self, values: Array, less: int | None = None, swing: float = 0) -> tuple[Array, Array]:
        """Each action's mean and its standard error, or their differences from action `less`.

        The error allows for one more world that goes otherwise by `swing`, so that agreement among
        a few is not certainty.
        """
        tried = np.arange(len(self.weights)) < self.tried[:, None]
        counted = tried / (tried @ self.weights)[:, None]
        means = (counted * values) @ self.weights
        deviations = counted * (values - means[:, None])
        noise = self.noise if tried.all() else np.maximum(self.noise, self.weights**2)
        unseen = (counted[:, 0] * swing) ** 2 * noise.max()
        if less is not None:
            means, deviations, unseen[less] = means - means[less], deviations - deviations[less], 0
        return means, np.sqrt(deviations**2 @ noise + unseen)


class Lookahead:
    """The `judge` plays every seat, but for `opponents` whose policy is known.

    With `hedge`, unknown opponents go by the book in some worlds, so that a line which pays only
    against the judge's own habits counts for less.
    """

    def __init__(self, judge: Agent, opponents: Agent | None = None, hedge: bool = False) -> None:
        if not isinstance(judge, NetworkAgent):
            raise EuchreError(f"looking ahead takes a trained network, which {judge.name} is not")
        self.judge, self._known, self._hedge = judge, opponents, hedge
        self._lineup = Lineup([judge, opponents or opponent_model.book_player()])

    def believe(self, views: Array, worlds: int, seed: int, threads: int = 1) -> Belief:
        """For the first of `views`."""
        worlds = whole_number("deals", worlds, 1, MAX_WORLDS)
        ours = opponent_model.unknown_policy_model(self.judge)
        theirs = opponent_model.known_policy_model(self._known) if self._known else ours
        by_seat = [theirs if opposes else ours for opposes in _opposing_seats(views)]
        hands = max(_LEAST_HANDS, _HANDS_PER_WORLD * worlds)
        return believe(views, by_seat, worlds, hands, seed, threads)

    def roll_out(
        self, trial: Trial, states: Array, actions: Array, counts: Array, threads: int = 1
    ) -> None:
        """Go on until each of `actions` has been tried on its count of `states`."""
        more = [np.arange(*span) for span in zip(trial.tried, counts, strict=True)]
        rows, worlds = np.repeat(np.arange(len(more)), list(map(len, more))), np.concatenate(more)
        replaced = (self._known is not None) | (self._hedge & ((worlds + 1) % _BOOK_EVERY == 0))
        opposing = np.outer(replaced, _opposing_seats(states["current"]))
        places = np.where(opposing, _OPPONENT, _JUDGE).astype(AGENT_INDEX)

        def play(piece: slice) -> None:
            tables = states.take(worlds[piece])
            try_step(tables, np.arange(len(tables)), actions[rows[piece]])
            self._lineup.play(tables, places[piece], stop_early=True)
            _note_endings(tables, rows[piece], worlds[piece], trial.ends)

        size = _ROLLOUTS_PER_PIECE[threads > 1]
        list(map_in_threads(play, slices(len(rows), size), threads))
        np.maximum(trial.tried, counts, out=trial.tried)

    def try_actions(
        self, belief: Belief, actions: Sequence[int], threads: int = 1, error: float = 0
    ) -> Trial:
        """On all worlds, or each action on enough to bring its points to a standard `error`."""
        trial, worlds = Trial.of(belief, len(actions)), len(belief.states)
        counts = np.full(len(actions), min(worlds, _PILOT_WORLDS) if error else worlds)
        while (counts > trial.tried).any():
            self.roll_out(trial, belief.states, np.array(actions), counts, threads)
            if error:
                excess = (trial.mean(trial.points, swing=EUCHRE_POINTS)[1] / error) ** 2
                # In steps, so that a variance that was overrated at first wastes little.
                growth = np.where(excess > 1, np.clip(excess, 1.02, 4), 1)
                counts = np.minimum(np.ceil(trial.tried * growth).astype(int), worlds)
        return trial


def _opposing_seats(views: Array) -> list[bool]:
    return [team_of(seat) != team_of(views["seat"][0]) for seat in range(SEATS)]


@entry_point
def _note_endings(tables: Array, rows: Array, worlds: Array, ends: Array) -> None:
    for table, state in enumerate(tables):
        end = ends[rows[table], worlds[table]]
        end.maker = state.current.maker
        for team in range(TEAMS):
            end.points[team] = state.current.points[team]
            end.tricks_won[team] = state.current.tricks_won[team]
