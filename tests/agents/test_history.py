"""A sequence model gets the same history in the environment, in training and in play."""

import numpy as np
import pytest

from euchre_agents import PolicyAgent, make
from euchre_env import BatchEnv, EuchreError, Table, Views, action_id
from euchre_env.core.state import DISCARD
from euchre_training import TrainConfig, train
from tests.helpers import SOUTH_MARCHES, TINY, positions

NETWORK = """
from torch import nn

class Listener(nn.Linear):
    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.embedding = nn.Embedding(34, outputs)
        nn.init.zeros_(self.embedding.weight)

    def forward(self, inputs, history):
        self.last_history = history
        return super().forward(inputs) + self.embedding(history.action + 1).sum(1)
"""


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(100)])


def assert_same_history(found, expected):
    assert found._fields == expected._fields
    for found_array, expected_array in zip(found, expected, strict=True):
        np.testing.assert_array_equal(found_array, expected_array)


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_views_give_the_history_of_the_environment_also_when_rebuilt(suits):
    env = BatchEnv(8, suits=suits)
    env.reset(seed=0)
    for _ in range(30):
        env.step(env.actions_of(make("novice")))
        for seat in (None, 2):
            rebuilt = Views.of(list(env.views(seat, final=True)))
            assert_same_history(rebuilt.history(suits), env.history(seat, final=True))
    with pytest.raises(EuchreError, match="suits"):
        rebuilt.history("trump")


def test_only_the_dealer_sees_the_discard():
    def history_after(discard, seat, suits="absolute"):
        table = Table(deal=SOUTH_MARCHES, dealer=3)
        for action in ("call H", discard, "JH"):
            table.step(action)
        return Views.of([table.view(seat)]).history(suits)

    dealers = history_after("9D", seat=3)
    assert dealers.length.tolist() == [3]
    assert dealers.seat[0, :4].tolist() == [1, 0, 1, -1]
    assert dealers.phase[0, 1] == DISCARD
    assert dealers.action[0, :4].tolist() == [*map(action_id, ("call H", "9D", "JH")), -1]
    assert history_after("9D", 3, "relative").action[0, 0] == action_id("call C")
    for seat in range(3):
        for suits in ("absolute", "relative"):
            history = history_after("9D", seat, suits)
            assert history.action[0, 1] == -1
            assert_same_history(history, history_after("AD", seat, suits))


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_a_policy_gets_the_history_in_its_suits_beside_any_seeds(suits, views):
    def choose(masks, history, seeds=views.records["seed"]):
        assert_same_history(history, views.history(suits))
        np.testing.assert_array_equal(seeds, views.records["seed"])
        return masks.argmax(1)

    policies = [
        lambda _, masks, history: choose(masks, history),
        lambda _, masks, *, history=None: choose(masks, history),
        lambda _, masks, history, seeds: choose(masks, history, seeds),
        lambda _, masks, keys, history: choose(masks, history, keys),
    ]
    for policy in policies:
        assert len(PolicyAgent(policy, suits).act(views)) == len(views)


def test_a_users_network_trains_and_plays_on_the_history(tmp_path, views):
    path = tmp_path / "listener.py"
    path.write_text(NETWORK)
    train(tmp_path / "run", TrainConfig(**TINY, hands=256, network=f"{path}:Listener"))
    agent = make(tmp_path / "run")
    module = agent.model.module
    assert module.embedding.weight[1:].any()  # Row 0 is for padding, and the rest for moves.
    for row in range(20):
        view = views[row : row + 1]
        agent.values(view)
        assert_same_history(module.last_history, view.history("relative"))
