import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_env import EuchreError, Rules, action_id
from tests.helpers import SOUTH_MARCHES

ID = "euchre_agents:Euchre-v0"


def pick(masks, random):
    return (masks * random.random(masks.shape)).argmax(-1)


def episode_reward(env, random, **reset):
    _, info = env.reset(**reset)
    total, steps, ended = 0.0, 0, False
    while not ended:
        np.testing.assert_array_equal(info["action_mask"], env.unwrapped.action_masks())
        _, reward, terminated, truncated, info = env.step(pick(info["action_mask"], random))
        total, steps, ended = total + reward, steps + 1, terminated or truncated
    return total, steps


@pytest.mark.parametrize(
    "options", [{}, {"mask_in_observation": True, "seat": "random", "episode": "hand"}]
)
def test_the_libraries_own_checks(options):
    check_env(gymnasium.make(ID, **options).unwrapped)
    sb3_check_env(gymnasium.make(ID, **options))


@pytest.mark.parametrize("episode", ["hand", "game"])
@pytest.mark.parametrize("seat", range(4))
def test_rewards_add_up_to_the_teams_result(episode, seat):
    env, random = (
        gymnasium.make(ID, episode=episode, seat=seat, partner="random"),
        np.random.default_rng(0),
    )
    for seed in range(25):
        total, _ = episode_reward(env, random, seed=seed)
        score = env.unwrapped.table.score
        assert total == score[seat % 2] - score[1 - seat % 2]


def test_a_learner_who_never_gets_a_turn_is_paid_in_one_step():
    env = gymnasium.make(ID, episode="hand", seat=2)
    start = {"deal": SOUTH_MARCHES, "dealer": 3}
    assert episode_reward(env, np.random.default_rng(0), options=start) == (4, 1)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"episode": "hand", "seat": "random", "suits": "relative", "partner": "random"},
        {"rules": Rules(target_score=3), "mask_in_observation": True, "opponents": "champion"},
    ],
)
def test_the_native_vector_env_is_sync_vector_env(mode, options):
    native = gymnasium.make_vec(ID, 5, autoreset_mode=mode, **options)
    sync = gymnasium.make_vec(ID, 5, "sync", {"autoreset_mode": mode}, **options)
    random, endings = np.random.default_rng(0), 0

    def both(call):
        results = call(native), call(sync)
        for *_, info in results:
            info["final_obs"] = list(info.get("final_obs", ()))
        np.testing.assert_equal(*results)
        return results[0]

    both(lambda env: env.reset(seed=11))
    for _ in range(80):
        actions = pick(native.unwrapped.action_masks(), random)
        actions[random.random(5) < 0.02] = 0  # most likely a forfeit
        _, _, terminated, truncated, _ = both(lambda env, actions=actions: env.step(actions))
        ended = terminated | truncated
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            both(lambda env, ended=ended: env.reset(options={"reset_mask": ended}))
    assert endings > 10


def test_seeds_and_slots_give_different_later_deals_too():
    def hands(seed):
        envs = gymnasium.make_vec(ID, 3, episode="hand")
        first = envs.reset(seed=seed)[0]
        return [row.tobytes() for rows in (first, envs.reset()[0], envs.reset()[0]) for row in rows]

    assert hands(0) == hands(0)
    assert len({*hands(0), *hands(100)}) == 18


def test_a_copy_plays_on_identically():
    env = gymnasium.make(ID)
    _, info = env.reset(seed=0)
    twin, action = copy.deepcopy(env), info["action_mask"].argmax()
    np.testing.assert_equal(env.step(action), twin.step(action))


def test_the_sb3_vec_env_keeps_final_observations():
    envs, random = EuchreVecEnv(8, episode="hand"), np.random.default_rng(0)
    envs.seed(0)
    envs.reset()
    finals = 0
    for _ in range(10):
        observations, _, dones, infos = envs.step(
            pick(np.stack(envs.env_method("action_masks")), random)
        )
        for table in np.flatnonzero(dones):
            finals += not np.array_equal(infos[table]["terminal_observation"], observations[table])
    assert finals >= 8


def test_an_illegal_action_forfeits_and_one_out_of_range_is_an_error():
    env = gymnasium.make(ID, episode="hand")
    env.reset(options={"deal": SOUTH_MARCHES, "dealer": 3})
    with pytest.raises(EuchreError, match="33"):
        env.step(33)
    assert env.step(action_id("JH"))[1:3] == (-4, True)
    envs = gymnasium.make_vec(ID, 2)
    envs.reset()
    with pytest.raises(EuchreError, match="-5"):
        envs.step(np.array([24, -5]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"seat": 4}, "seat"), ({"partner": "nobody"}, "nobody"), ({"reward": "fun"}, "reward")],
)
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_bad_options(make, options, cause):
    with pytest.raises(EuchreError, match=cause):
        make(ID, **options)
