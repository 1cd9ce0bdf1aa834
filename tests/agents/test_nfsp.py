"""The example of OpenSpiel's NFSP, on an endgame with one choice that matters."""

import runpy

import pyspiel
import pytest

from euchre_agents import solve
from euchre_agents.openspiel import OpenSpielAgent
from euchre_env import Table, action_id
from euchre_env.openspiel import GAME_NAME, endgame
from tests.helpers import ROOT

BIDS = ["pass", "pass", "pass", "call H"]
# After these, the left bower is the only card that wins the fourth trick.
CARDS = "TS 9S QS QD KD KC AC QC KS KH JH AH TD QH 9D 9C"


@pytest.fixture(scope="module")
def train():
    return runpy.run_path(str(ROOT / "examples" / "openspiel_nfsp.py"))["train"]


def test_the_average_policy_is_an_agent_that_mixes_the_legal_actions(train):
    game = pyspiel.load_game(GAME_NAME)
    agent = OpenSpielAgent(game, train(game, hands=3))
    views = Table().views()
    assert ((agent.probabilities(views) > 0) == views.observations()[1]).all()


@pytest.mark.heavy
def test_it_learns_to_take_the_trick_that_decides_the_hand(train):
    table = Table(game=22, history=[*BIDS, *CARDS.split()])
    assert solve(table) == {"JD": 2, "TH": -1}
    game = endgame([table])
    policy = train(game, hands=4000).action_probabilities(game.new_initial_state().child(0))
    assert policy[action_id("JD")] > 0.75
