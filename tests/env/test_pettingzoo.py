"""The PettingZoo environment: its interface, rewards, forfeits and options."""

import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state

from euchre_agents import make
from euchre_env import EuchreError, IllegalActionError, Rules, action_id, decode, euchre_v0
from tests.helpers import SOUTH_MARCHES

START = {"deal": SOUTH_MARCHES, "dealer": 3}
OPTIONS = [
    {},
    {"episode": "hand", "suits": "relative"},
    {"reward": "win", "rules": Rules(defend_alone=True, dealer_may_take_over=True)},
]


def finish(env, choose=lambda mask: int(np.flatnonzero(mask)[-1])):
    """Play to the end, and return each agent's total reward and all that was observed."""
    totals = dict.fromkeys(env.possible_agents, 0)
    seen = []
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        seen.append((agent, observation["observation"].tobytes(), terminated, truncated))
        env.step(None if terminated or truncated else choose(observation["action_mask"]))
    return list(totals.values()), seen


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", OPTIONS)
def test_pettingzoos_own_checks(options):
    api_test(euchre_v0.env(**options), num_cycles=300)
    api_test(euchre_v0.raw_env(**options), num_cycles=300)
    seed_test(lambda: euchre_v0.env(**options))
    check_state(euchre_v0.env(**options), 50)


def test_render_modes(capsys):
    render_test(euchre_v0.env)
    assert "South" in capsys.readouterr().out
    env = euchre_v0.env(render_mode="ansi")
    env.reset(options=START)
    assert "J♥ J♦ A♥ K♥ Q♥" in env.render()


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came in 1.27")
def test_registry():
    assert pettingzoo.make("aec", "euchre-v0", episode="hand").metadata["name"] == "euchre_v0"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_identically(clone):
    env = euchre_v0.env()
    env.reset(seed=3)
    for _ in range(9):
        env.step(np.flatnonzero(env.last()[0]["action_mask"])[-1])
    twin = clone(env)
    assert finish(env) == finish(twin)
    env.reset()
    twin.reset()
    assert env.view() == twin.view()


def test_a_partner_who_sits_out_is_skipped_and_paid():
    env = euchre_v0.env(episode="hand")
    env.reset(options=START | {"history": ["alone H"]})
    totals, seen = finish(env)
    assert totals == [4, -4, 4, -4]
    assert [terminated for agent, _, terminated, _ in seen if agent == "player_2"] == [True]


@pytest.mark.parametrize("reward", ["points", "win"])
def test_rewards_add_up_to_the_result(reward):
    env = euchre_v0.env(reward=reward)
    env.reset(seed=5)
    totals, _ = finish(env)
    lead = env.table.score[0] - env.table.score[1]
    expected = lead if reward == "points" else np.sign(lead)
    assert totals == [expected, -expected] * 2


def test_a_game_of_passes_is_truncated():
    env = euchre_v0.env()
    env.reset(seed=0)
    _, seen = finish(env, lambda _: action_id("pass"))
    *_, terminated, truncated = seen[-1]
    assert truncated
    assert not terminated


def test_raw_env_names_the_illegal_action_and_the_legal_ones():
    env = euchre_v0.raw_env()
    env.reset(options=START)
    with pytest.raises(IllegalActionError, match=r"JH .*pass, call H, alone H"):
        env.step(action_id("JH"))
    assert env.view().history == []


@pytest.mark.parametrize(
    ("options", "cost"), [({"episode": "hand"}, 4), ({}, 13), ({"reward": "win"}, 1)]
)
def test_env_forfeits_for_the_team_at_the_worst_legal_loss(options, cost):
    env = euchre_v0.env(**options)
    env.reset(options=START)
    env.step(action_id("JH"))
    assert finish(env)[0] == [-cost, cost, -cost, cost]


def test_relative_suits_rename_observations_and_actions():
    env = euchre_v0.raw_env(suits="relative")
    env.reset(options=START)
    hand = decode(env.last()[0]["observation"])["hand"]
    assert set(np.flatnonzero(hand)) == set(map(action_id, ["JC", "JS", "AC", "KC", "QC"]))
    env.step(action_id("call C"))
    assert env.view().trump == "H"


@pytest.mark.parametrize("by_name", [False, True])
def test_an_agent_plays_the_same_game_in_relative_suits(by_name):
    def play(suits):
        env = euchre_v0.raw_env(suits=suits)
        agent = make("heuristic")
        env.reset(seed=0)
        totals, _ = finish(env, lambda _: agent(env.view()) if by_name else env.action_of(agent))
        return totals, env.table.history

    assert play("relative") == play("absolute")


@pytest.mark.parametrize("action", ["JH", action_id("JC")])
def test_errors_name_real_cards_in_relative_suits(action):
    env = euchre_v0.raw_env(suits="relative")
    env.reset(options=START)
    with pytest.raises(IllegalActionError, match=r"JH .*relative suits is 2.*call H, alone H"):
        env.step(action)


def test_an_unseeded_reset_goes_on_with_the_stream():
    def deals(env):
        env.reset(seed=1, options={"unknown": 1})
        first = env.table.deal
        env.reset()
        return first, env.table.deal

    first, second = deals(euchre_v0.env())
    assert first != second
    assert deals(euchre_v0.env()) == (first, second)


def test_reset_must_come_first():
    for call in (lambda e: e.step(0), lambda e: e.last(), lambda e: next(e.agent_iter())):
        with pytest.raises(EuchreError, match="reset"):
            call(euchre_v0.env())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"episode": "set"}, "episode"),
        ({"reward": "win", "episode": "hand"}, "whole games"),
        ({"suits": "red"}, "suits"),
        ({"render_mode": "vr"}, "render_mode"),
        ({"rules": {"farmers": True}}, "farmers"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(EuchreError, match=cause):
        euchre_v0.env(**options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dealer": 4}, "dealer"),
        ({"score": [10, 0]}, "score"),
        ({"deal": {"hands": SOUTH_MARCHES.hands, "upcard": "JH"}}, "JH is given twice"),
        ({"deal": {"hands": ["JH"] * 4, "upcard": "9H"}}, "5 cards"),
    ],
)
def test_bad_positions(options, cause):
    with pytest.raises(EuchreError, match=cause):
        euchre_v0.env().reset(options=options)
