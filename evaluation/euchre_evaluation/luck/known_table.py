"""The unbiased estimate, for a table whose other seats are rule bots or networks."""

from collections.abc import Sequence

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.onnx.agent import OnnxAgent
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.deals import build_states, combine_holdings
from euchre_agents.search.holdings import Holdings, observe_move, prior_holdings
from euchre_agents.search.opponent_model import known_player
from euchre_agents.search.position import Position
from euchre_env._support.bits import to_set
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray, empty_states
from euchre_env.core.rng import MAX_SEED, fold_in
from euchre_env.core.state import HAND_SIZE, NONE, SEATS, Array
from euchre_env.core.state_arrays import views_at
from euchre_env.table import ONLY_TABLE
from euchre_evaluation.luck.departures import STAGES, expected_gain, reference_actions, stage_of
from euchre_evaluation.matches.decisions import decisions_in, restart_hand

# Each average is over so many worlds. A network decides a hundred times as slowly as a bot.
_WORLDS_FOR_BOTS = 1000
_WORLDS_FOR_NETWORKS = 150
_MOST_NETWORK_HOLDINGS = 400  # A network's moves are tried with this many sets of cards.


def has_known_policy(agent: Agent) -> bool:
    """Whether an agent can say how it would have played any cards, and quickly."""
    return isinstance(agent, Bot | NetworkAgent | OnnxAgent)


class KnownTable:
    """A table at which `players` are given by seat, with None in the rated seats of one team.

    The rated players may follow any policy that reads only their own views. `reference` takes their
    seats in the rollouts.
    """

    def __init__(self, players: Sequence[Agent | None], reference: Agent) -> None:
        self._reference = reference
        self._rated_seats = [seat for seat, player in enumerate(players) if player is None]
        by_seat = [player or reference for player in players]
        agents = list({id(agent): agent for agent in by_seat}.values())
        self._lineup = Lineup(agents)
        self._agent_indices = [agents.index(agent) for agent in by_seat]
        self._models = list(map(known_player, by_seat, self._agent_indices))
        self._is_network = [not isinstance(agent, Bot) for agent in by_seat]
        self._worlds = _WORLDS_FOR_NETWORKS if any(self._is_network) else _WORLDS_FOR_BOTS

    def gains(self, hands: StateArray, threads: int = 1) -> Array:
        """`[hands, STAGES]`: the rated seats' estimated gains over the reference, in points.

        `hands` must hold all the moves that were made.
        """
        states, actions, rows = decisions_in(hands, to_set(self._rated_seats), stop_early=True)
        expected = reference_actions(self._reference, states["current"])
        departures = np.flatnonzero(actions != expected).tolist()

        def value(index: int) -> float:
            belief = self._belief(states[index : index + 1])
            return expected_gain(belief, self._lineup, actions[index], expected[index])

        gains = np.zeros((len(hands), len(STAGES)))
        for index, gain in zip(departures, map_in_threads(value, departures, threads), strict=True):
            gains[rows[index], stage_of(states[index].current)] += gain
        return gains

    def reference_points(self, hands: StateArray, threads: int = 1) -> Array:
        """`[hands]`: the net points that the reference expects with each hand's dealer and score.

        Both tables of a board get the same fresh deals, so most of the sampling error cancels.
        """
        team = engine.team_of(self._rated_seats[0])
        seats = same_seats(self._agent_indices, self._worlds)

        def mean_points(row: int) -> float:
            states = empty_states(self._worlds)
            _deal_afresh(hands, row, states)
            self._lineup.play(states, seats, stop_early=True)
            points = states["current"]["points"].mean(0)
            return float(points[team] - points[1 - team])

        return np.array(list(map_in_threads(mean_points, range(len(hands)), threads)))

    def _belief(self, true_world: StateArray) -> Belief:
        """The posterior at the one state in `true_world`, given some rated seats' cards."""
        state = true_world[0]
        position = Position(views_at(true_world, ONLY_TABLE))
        # The seed comes from the cards, so a hand's estimate is the same wherever it is rated.
        random = np.random.default_rng([*state.hands.tolist(), int(state.current.moves)])
        dealt_cards = state.deck[: SEATS * HAND_SIZE].reshape(SEATS, HAND_SIZE)
        dealt = list(map(to_set, dealt_cards.tolist()))

        # A rated seat's moves have no likelihood that we can compute. So once it has moved, we
        # condition on its true cards. Until then they follow the prior, unless it is to act.
        movers = state.current.move_seat[: state.current.moves]
        kept_seats = [seat for seat in self._rated_seats if seat in movers]
        kept_cards = sum(dealt[seat] for seat in kept_seats)
        holdings = []
        for seat in range(SEATS):
            if seat in kept_seats:
                discard = state.discard if seat == state.current.dealer else NONE
                holdings.append(Holdings.certain(dealt[seat], discard))
            else:
                holdings.append(self._infer_seat(position, seat, dealt[seat], kept_cards, random))

        deals = combine_holdings(holdings, self._worlds, random)
        if len(deals.rows):
            states = build_states(position, holdings, deals.rows, random.integers(MAX_SEED))
            weights = deals.weights / deals.weights.sum()
        else:
            # Rejection sampling found nothing, but the true deal is a sample of the posterior too.
            states = true_world
            weights = np.ones(1)
        return Belief(states, same_seats(self._agent_indices, len(states)), weights, weights**2)

    def _infer_seat(
        self,
        position: Position,
        seat: int,
        true_hand: int,
        kept_cards: int,
        random: np.random.Generator,
    ) -> Holdings:
        """The hands without `kept_cards` that explain the moves of `seat`, by their likelihoods."""
        model = self._models[seat]
        holdings, moves = prior_holdings(position, seat, model)
        holdings = holdings.select(np.flatnonzero(holdings.dealt & kept_cards == 0))
        if moves and self._is_network[seat]:
            # A random subset that always has the true hand adds no bias, as the package's
            # docstring explains. Subtracting 1 sorts the true hand first.
            order = random.random(len(holdings.dealt)) - (holdings.dealt == true_hand)
            holdings = holdings.select(order.argsort()[:_MOST_NETWORK_HOLDINGS])
        for move in moves:
            holdings = observe_move(holdings, position, move, model, seed=0)
            holdings = holdings.select(holdings.by_kind[:, 0].nonzero()[0])
        return holdings


@entry_point
def _deal_afresh(hands: StateArray, row: int, states: StateArray) -> None:
    """Fill `states` with new deals that have the rules, dealer and score of `hands[row]`."""
    for number, state in enumerate(states):
        states[number] = hands[row]
        # The game's own deals use the counters from 0 up, and -1 is for the agents' random bits.
        state.deal_key = fold_in(state.deal_key, -2 - number)
        state.policy_key = fold_in(state.deal_key, -1)
        engine.shuffle(state)
        restart_hand(state)
