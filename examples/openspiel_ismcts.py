"""OpenSpiel's information-set MCTS, rated against the heuristic. It needs the extra `openspiel`.

    python examples/openspiel_ismcts.py [HANDS] [SIMULATIONS]

The search is slow, so its rating is luck-adjusted.
"""

import sys

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from euchre_agents.openspiel import OpenSpielAgent
from euchre_env.openspiel import GAME_NAME
from euchre_evaluation import evaluate

EXPLORATION = 2.0  # This is UCT's constant, in points.


def ismcts(simulations: int) -> OpenSpielAgent:
    game = pyspiel.load_game(GAME_NAME)
    random = np.random.RandomState(0)
    evaluator = RandomRolloutEvaluator(random_state=random)
    bot = ISMCTSBot(game, evaluator, EXPLORATION, simulations, random_state=random)
    # By default the bot resamples the hidden cards without a seed.
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, random.random))
    return OpenSpielAgent(game, bot, name="IS-MCTS")


def main(hands: int = 200, simulations: int = 100) -> None:
    print(evaluate(ismcts(simulations), "heuristic", hands=hands, luck_adjusted=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
