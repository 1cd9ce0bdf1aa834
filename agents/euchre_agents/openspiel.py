"""Our agents as OpenSpiel policies, and OpenSpiel's bots and policies as our agents."""

from typing import Any

import numpy as np

from euchre_agents.agent import Agent, name_of, require_turn
from euchre_agents.specs import AgentLike, make
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import SEATS, Array
from euchre_env.errors import EuchreError
from euchre_env.openspiel import GAME_NAME, EuchreGame, EuchreState
from euchre_env.sampling import sample_tables
from euchre_env.view import View, Views, seed_from_position

# isort: split
# The import of our game has said which extra to install, if OpenSpiel is missing.
from open_spiel.python.policy import Policy

__all__ = ["AgentPolicy", "OpenSpielAgent"]


class AgentPolicy(Policy):  # type: ignore[misc]
    """One of our agents as a policy for all the players of `game`."""

    def __init__(self, game: EuchreGame, agent: AgentLike) -> None:
        _require_our_game(game)
        super().__init__(game, list(range(SEATS)))
        self.agent = make(agent)

    def action_probabilities(
        self, state: EuchreState, player_id: int | None = None
    ) -> dict[int, float]:
        """The probability of each legal action. Only the player to act has any."""
        player = state.current_player()
        if player < 0 or player_id not in (None, player):
            return {}
        assert state.table is not None
        views = state.table.views()
        seed_from_position(views)
        (probabilities,) = self.agent.probabilities(views).tolist()
        return {action: probabilities[action] for action in state.legal_actions()}


class OpenSpielAgent(Agent):
    """An OpenSpiel `Policy` or `Bot` for `game`, or a list of one for each player, as an agent.

    - It is asked about a state that fits its view, in which the cards that it cannot see are dealt
      anew. So even a bot that reads the whole state sees no hidden card.
    - The seats are renumbered so that the table's dealer has the seat that the parameter `dealer`
      gives. A policy that was trained with one dealer therefore plays every hand.
    - It sees the game's `score_0` and `score_1`, and not the table's real score. The table must
      have the game's house rules, apart from `target_score`.
    - A policy's probabilities are scaled to add up to 1 over the legal actions, and are sampled
      with the view's `seed`.
    - A bot is only asked to `step`, so it must not rely on being told the earlier moves. One that
      is built for one player needs the list.
    """

    batch_size = 16
    runs_users_code = True

    def __init__(self, game: EuchreGame, player: Any, name: str | None = None) -> None:
        self._players = list(player) if isinstance(player, list | tuple) else [player] * SEATS
        _require_our_game(game)
        if game.setup.endgame:
            raise EuchreError("an agent plays whole hands, so its game cannot be an endgame")
        for each in self._players:
            if not (hasattr(each, "action_probabilities") or hasattr(each, "step")):
                raise EuchreError(f"{each!r:.60} is neither an OpenSpiel Policy nor a Bot")
        if len(self._players) != SEATS:
            raise EuchreError(f"give one bot or policy, or {SEATS}, not {len(self._players)}")
        self._game = game
        self.name = name or name_of(self._players[0])

    def act(self, views: Views) -> Array:
        require_turn(views)
        actions = np.empty(len(views), np.int64)
        for row, view in enumerate(views):
            cumulative = self._weights(view).cumsum()
            threshold = np.random.default_rng(view.seed).random() * cumulative[-1]
            actions[row] = np.searchsorted(cumulative, threshold, side="right")
        return actions

    def probabilities(self, views: Views) -> Array:
        require_turn(views)
        weights = np.reshape([self._weights(view) for view in views], (len(views), ACTIONS))
        return weights / weights.sum(1, keepdims=True)  # type: ignore[no-any-return]

    def _weights(self, view: View) -> Array:
        """The `[ACTIONS]` probabilities of a policy, or a one-hot row for a bot's action.

        They may add up to less than 1, as Deep CFR's softmax covers the illegal actions too.
        """
        (table,) = sample_tables(view, 1, view.seed)
        state = self._game.state_of(table, seats_back=view.dealer - self._game.setup.dealer)
        player = self._players[state.current_player()]
        if hasattr(player, "action_probabilities"):
            policy = player.action_probabilities(state)
        else:
            policy = {player.step(state): 1.0}

        probabilities = np.zeros(ACTIONS)
        for action, probability in policy.items():
            if probability and action not in state.legal_actions():
                raise EuchreError(
                    f"it chose the illegal action {action} as player {state.current_player()}. "
                    "If a bot is built for one player, give a list of four"
                )
            probabilities[action] = probability
        if not (probabilities.min() >= 0 and 0 < probabilities.sum() < np.inf):
            raise EuchreError(f"its probabilities are no distribution: {policy!r:.200}")
        return probabilities


def _require_our_game(game: object) -> None:
    if not isinstance(game, EuchreGame):
        raise EuchreError(f"the game must be {GAME_NAME}, not {game!s:.60}")
