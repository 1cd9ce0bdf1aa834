"""Pools of partners and opponents: sampling, replacing, copying and closing them."""

import copy
import os
import pickle
import shlex
import sys
from collections import Counter
from contextlib import suppress

import gymnasium
import numpy as np
import pytest

from euchre_agents import Agent, make
from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_env import EuchreError

ID = "euchre_agents:Euchre-v0"


class Spy(Agent):
    """Plays as the heuristic, and records how it is used."""

    def __init__(self, name):
        self.name = name
        self.asked = 0
        self.closed = False

    def act(self, views):
        self.asked += len(views)
        return make("heuristic").act(views)

    def close(self):
        self.closed = True


def names(envs, role):
    return [players[role] for players in envs.unwrapped.players()]


def test_each_episode_samples_by_weight_and_plays_those_it_names():
    pools = {"opponents": {"random": 3, "novice": 1, "club": 0}, "partner": ["club", "champion"]}
    envs = gymnasium.make_vec(ID, 2000, **pools)
    observations, _ = envs.reset(seed=0)
    drawn = Counter(zip(names(envs, "opponents"), names(envs, "partner"), strict=True))
    assert len(drawn) == 4
    for (opponents, partner), count in drawn.items():
        assert count == pytest.approx(750 if opponents == "random" else 250, abs=70)
        pair = {"opponents": opponents, "partner": partner}
        without_pools, _ = gymnasium.make_vec(ID, 2000, **pair).reset(seed=0)
        tables = [players == pair for players in envs.players()]
        assert (without_pools[tables] == observations[tables]).all()
    before = names(envs, "opponents")
    envs.reset()
    assert names(envs, "opponents") != before


def test_a_new_pool_starts_with_each_tables_next_episode():
    old = Spy("old")
    new = Spy("new")
    envs = gymnasium.make_vec(ID, 50, opponents=old, episode="hand", autoreset_mode="SameStep")
    _, info = envs.reset(seed=0)
    envs.set_players(opponents=[new])
    ended = np.zeros(50, bool)
    while not ended.all():
        assert names(envs, "opponents") == ["new" if over else "old" for over in ended]
        _, _, terminated, _, info = envs.step(info["action_mask"].argmax(1))
        ended |= terminated
    asked = old.asked
    envs.step(info["action_mask"].argmax(1))
    assert old.asked == asked
    assert new.asked > 0
    assert set(names(envs, "partner")) == {"heuristic"}


def test_pools_can_be_replaced_without_end_and_a_bad_one_changes_nothing():
    made = []

    class Owned(Spy):
        def __init__(self):
            super().__init__("owned")
            made.append(self)

    envs = EuchreVecEnv(4, opponents=Owned)
    for _ in range(20):
        envs.reset()
        envs.env_method("set_players", opponents=Owned)
    assert [spy.closed for spy in made] == [True] * 19 + [False] * 2
    assert len(envs._tables._seating.lineup.agents) <= 5
    for pool, cause in (([], "1 to 256"), ({"club": -1}, "weight"), (["nobody"], "unknown agent")):
        with pytest.raises(EuchreError, match=cause):
            envs.set_players(partner="novice", opponents=pool)
    with pytest.raises(EuchreError, match="share their pools"):
        envs.env_method("set_players", partner="novice", indices=[0])
    envs.reset()
    assert envs.players() == [{"partner": "heuristic", "opponents": "owned"}] * 4
    envs.close()
    assert made[-1].closed


def test_a_copy_has_pools_of_its_own():
    env = gymnasium.make(ID, opponents="novice").unwrapped
    other = copy.deepcopy(env)
    other.set_players(opponents="random")
    env.reset()
    other.reset()
    assert names(env, "opponents") == ["novice"]
    assert names(other, "opponents") == ["random"]


PROGRAM = """
import json, os, pathlib, sys
pathlib.Path(sys.argv[1], str(os.getpid())).touch()
for line in sys.stdin:
    print(json.loads(line)["legal"][0], flush=True)
"""


def running_programs(folder):
    """The process ids that `PROGRAM` has left in `folder`, less those that have ended."""
    running = set()
    for path in folder.iterdir():
        with suppress(ProcessLookupError):
            os.kill(int(path.name), 0)
            running.add(int(path.name))
    return running


@pytest.mark.skipif(os.name != "posix", reason="it looks for processes with a POSIX signal")
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_starts_and_closes_processes_of_its_own(clone, tmp_path):
    program = "exec:" + shlex.join([sys.executable, "-c", PROGRAM, str(tmp_path)])
    envs = gymnasium.make_vec(ID, 16, opponents=program)
    _, info = envs.reset(seed=0)
    actions = info["action_mask"].argmax(1)
    originals = running_programs(tmp_path)
    assert len(originals) == 2

    twin = clone(envs)
    twin_step = twin.step(actions)
    assert len(running_programs(tmp_path) - originals) == 2
    twin.close()
    assert running_programs(tmp_path) == originals

    np.testing.assert_equal(envs.step(actions), twin_step)
    envs.close()
    assert running_programs(tmp_path) == set()


def test_a_copy_closes_its_copies_of_the_agents_that_the_environment_made():
    closed = []

    class Closing(Spy):
        def __init__(self, name="made by the environment"):
            super().__init__(name)

        def close(self):
            closed.append(self)

    env = gymnasium.make(ID, partner=Closing("made by the caller"), opponents=Closing).unwrapped
    copy.deepcopy(env).close()
    env.close()
    assert [agent.name for agent in closed] == ["made by the environment"] * 2
    assert closed[0] is not closed[1]


def test_closing_one_sub_environment_leaves_the_others_their_agents():
    closed = []

    class Closing(Spy):
        def __init__(self):
            super().__init__("closing")

        def close(self):
            closed.append(self)

    envs = EuchreVecEnv(2, opponents=Closing)
    envs.env_method("close", indices=0)
    assert closed == []
    envs.close()
    assert len(closed) == 1
