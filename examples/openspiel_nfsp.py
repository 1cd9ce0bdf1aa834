"""OpenSpiel's neural fictitious self-play (NFSP), trained and then rated against the heuristic.

    pip install "euchre-rl[openspiel]" dm-tree
    python examples/openspiel_nfsp.py [HANDS]

Each seat has a learner of its own. What is rated is their average policy.
"""

import sys

import pyspiel
from open_spiel.python.policy import Policy
from open_spiel.python.pytorch import nfsp
from open_spiel.python.rl_environment import Environment, StepType, TimeStep

from euchre_agents.openspiel import OpenSpielAgent
from euchre_env.openspiel import GAME_NAME
from euchre_evaluation import evaluate

RATING_HANDS = 2000


class AveragePolicy(Policy):
    def __init__(self, game: pyspiel.Game, learners: list[nfsp.NFSP]) -> None:
        super().__init__(game, list(range(len(learners))))
        self.learners = learners

    def action_probabilities(self, state: pyspiel.State, player_id: int | None = None) -> dict:
        player = state.current_player()
        observations = {
            "current_player": player,
            "info_state": {player: state.information_state_tensor()},
            "legal_actions": {player: state.legal_actions()},
        }
        time_step = TimeStep(observations, None, None, StepType.MID)
        learner = self.learners[player]
        with learner.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            probabilities = learner.step(time_step, is_evaluation=True).probs
        return {action: float(probabilities[action]) for action in state.legal_actions()}


def train(game: pyspiel.Game, hands: int) -> AveragePolicy:
    env = Environment(game)
    env.seed(0)
    learners = [
        nfsp.NFSP(
            player,
            game.information_state_tensor_size(),
            game.num_distinct_actions(),
            hidden_layers_sizes=[128],
            reservoir_buffer_capacity=20_000,
            anticipatory_param=0.25,
            rl_learning_rate=0.001,
            sl_learning_rate=0.003,
            min_buffer_size_to_learn=200,
            learn_every=16,
            optimizer_str="adam",
            replay_buffer_capacity=20_000,
            epsilon_start=0.2,
            epsilon_end=0.02,
            epsilon_decay_duration=hands,
        )
        for player in range(game.num_players())
    ]
    for _ in range(hands):
        time_step = env.reset()
        while not time_step.last():
            learner = learners[time_step.observations["current_player"]]
            time_step = env.step([learner.step(time_step).action])
        for learner in learners:
            learner.step(time_step)  # Each learner sees the reward.
    return AveragePolicy(game, learners)


def main(hands: int = 10_000) -> None:
    game = pyspiel.load_game(GAME_NAME)
    agent = OpenSpielAgent(game, train(game, hands), name="NFSP")
    print(evaluate(agent, "heuristic", hands=min(RATING_HANDS, hands)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
