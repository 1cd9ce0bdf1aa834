"""The single-agent environments behave as Gymnasium's and Stable-Baselines3's own classes do."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from stable_baselines3.common.vec_env import DummyVecEnv

from euchre_agents import make
from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_env import EuchreError, Rules, action_id
from tests.helpers import ROOT, SOUTH_MARCHES

ID = "euchre_agents:Euchre-v0"
every_way_to_copy = pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deep", "pickle"]
)


def random_legal(masks, random):
    return (masks * random.random(masks.shape)).argmax(-1)


def episode_reward(env, random, **reset):
    """Play one episode at random, and return its total reward and its length."""
    _, info = env.reset(**reset)
    total = 0.0
    steps = 0
    ended = False
    while not ended:
        np.testing.assert_array_equal(info["action_mask"], env.unwrapped.action_masks())
        _, reward, terminated, truncated, info = env.step(random_legal(info["action_mask"], random))
        total += reward
        steps += 1
        ended = terminated or truncated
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
    env = gymnasium.make(ID, episode=episode, seat=seat, partner="random")
    random = np.random.default_rng(0)
    for seed in range(25):
        total, _ = episode_reward(env, random, seed=seed)
        score = env.unwrapped.table.score
        assert total == score[seat % 2] - score[1 - seat % 2]


def test_a_learner_who_never_gets_a_turn_is_paid_in_one_step():
    env = gymnasium.make(ID, episode="hand", seat=2)
    start = {"deal": SOUTH_MARCHES, "dealer": 3}
    assert episode_reward(env, np.random.default_rng(0), options=start) == (4, 1)
    env.reset(options=start)
    assert env.unwrapped.action_of(make("heuristic")) == action_id("pass")


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"episode": "hand", "seat": "random", "suits": "relative", "partner": "random"},
        {"rules": Rules(target_score=3), "mask_in_observation": True, "opponents": "champion"},
        {"episode": "hand", "max_episode_steps": 6},
    ],
)
def test_the_native_vector_env_is_sync_vector_env(mode, options):
    native = gymnasium.make_vec(ID, 5, autoreset_mode=mode, **options)
    sync = gymnasium.make_vec(ID, 5, "sync", {"autoreset_mode": mode}, **options)
    random = np.random.default_rng(0)
    endings = 0

    def both(call):
        results = call(native), call(sync)
        for *_, info in results:
            info["final_obs"] = list(info.get("final_obs", ()))
        np.testing.assert_equal(*results)
        return results[0]

    both(lambda env: env.reset(seed=11))
    for _ in range(80):
        actions = random_legal(native.unwrapped.action_masks(), random)
        actions[random.random(5) < 0.02] = 0  # This is most likely a forfeit.
        _, _, terminated, truncated, _ = both(lambda env, actions=actions: env.step(actions))
        ended = terminated | truncated
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            both(lambda env, ended=ended: env.reset(options={"reset_mask": ended}))
    assert endings > 10


def test_seeds_and_tables_give_different_later_deals_too():
    def hands(seed):
        envs = gymnasium.make_vec(ID, 3, episode="hand")
        first = envs.reset(seed=seed)[0]
        return [row.tobytes() for rows in (first, envs.reset()[0], envs.reset()[0]) for row in rows]

    assert hands(0) == hands(0)
    assert len({*hands(0), *hands(100)}) == 18


@every_way_to_copy
def test_a_copy_plays_on_identically(clone):
    env = gymnasium.make(ID, partner=f"{ROOT}/examples/rule_bot.py:bot")
    _, info = env.reset(seed=0)
    twin = clone(env)
    action = info["action_mask"].argmax()
    np.testing.assert_equal(env.step(action), twin.step(action))


@pytest.mark.parametrize(
    "options",
    [
        {"episode": "hand", "render_mode": "ansi"},
        {"mask_in_observation": True, "suits": "relative", "max_episode_steps": 4},
    ],
)
def test_the_sb3_vec_env_is_dummy_vec_env(options):
    native = copy.deepcopy(EuchreVecEnv(3, **options))
    dummy = DummyVecEnv([lambda: gymnasium.make(ID, **options)] * 3)
    random = np.random.default_rng(0)
    endings = 0

    def both(call):
        results = [(call(env), env.reset_infos) for env in (native, dummy)]
        np.testing.assert_equal(*results)
        return results[0][0]

    both(lambda env: env.seed(4))
    both(lambda env: env.set_options([{"dealer": 1}, {}, {"deal": SOUTH_MARCHES, "dealer": 3}]))
    both(lambda env: env.reset())
    for name in ("observation_space", "action_space", "render_mode", "np_random_seed"):
        both(lambda env, name=name: env.get_attr(name))
    both(lambda env: env.set_attr("note", "mine", indices=1))
    both(lambda env: (env.get_attr("note", 1), env.has_attr("note"), env.has_attr("action_masks")))
    both(lambda env: env.env_method("reset"))
    both(lambda env: env.env_method("reset", seed=9, options={"dealer": 2}, indices=[2]))
    both(lambda env: env.set_attr("np_random", np.random.default_rng(1), indices=0))
    for _ in range(30):
        actions = random_legal(np.stack(both(lambda env: env.env_method("action_masks"))), random)
        endings += both(lambda env, actions=actions: env.step(actions))[2].sum()
    assert endings > 10
    both(lambda env: [table.history for table in env.get_attr("table")])


def test_the_vector_env_renders_as_single_ones_do(capsys):
    def frames(mode):
        envs = gymnasium.make_vec(ID, 2, mode, episode="hand", render_mode="human")
        _, info = envs.reset(seed=0)
        for _ in range(10):
            info = envs.step(info["action_mask"].argmax(1))[-1]
        return sorted(capsys.readouterr().out.splitlines())

    assert frames("vector_entry_point") == frames("sync") != []


@pytest.mark.parametrize("make_env", [gymnasium.make, gymnasium.make_vec])
def test_an_assigned_generator_deals_until_a_seed_is_given(make_env):
    def deals(generator):
        env = make_env(ID)
        env.np_random = np.random.default_rng(generator)
        return [env.reset(seed=seed)[0].tobytes() for seed in (None, None, 0, None)]

    assert deals(1) == deals(1)
    assert len({*deals(1)[:2], *deals(2)[:2]}) == 4
    assert deals(1)[2:] == deals(2)[2:]


@pytest.mark.parametrize("by_name", [False, True])
def test_an_agent_plays_the_same_game_in_relative_suits(by_name):
    def history(suits):
        env = gymnasium.make(ID, suits=suits).unwrapped
        agent = make("heuristic")
        env.reset(seed=0)
        for _ in range(25):
            env.step(agent(env.table.view()) if by_name else env.action_of(agent))
        return env.table.score, env.table.history

    assert history("relative") == history("absolute")


@pytest.mark.parametrize("kind", ["gymnasium", "sb3"])
def test_an_agent_plays_the_same_games_in_vectors_of_relative_suits(kind):
    def rewards(**options):
        agent = make("heuristic")
        if kind == "sb3":
            envs = EuchreVecEnv(16, **options)
            envs.seed(0)
            envs.reset()
        else:
            envs = gymnasium.make_vec(ID, 16, **options)
            envs.reset(seed=0)
        return [envs.step(envs.actions_of(agent))[1].tolist() for _ in range(20)]

    assert rewards(episode="hand", suits="relative") == rewards(episode="hand")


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
@pytest.mark.parametrize("make_env", [gymnasium.make, gymnasium.make_vec])
def test_bad_options(make_env, options, cause):
    with pytest.raises(EuchreError, match=cause):
        make_env(ID, **options)


def first_observations(env, **first_reset):
    """The first observations of three episodes in a row."""
    return [env.reset(**first_reset)[0], env.reset()[0], env.reset()[0]]


@pytest.mark.parametrize("seed", [None, 7, 2**63 - 2, 2**127 + 5])
@pytest.mark.parametrize("num_envs", [None, 3])
def test_np_random_seed_repeats_the_episodes(num_envs, seed):
    options = {"seat": "random", "opponents": ["random", "novice"]}
    env = gymnasium.make_vec(ID, num_envs, **options) if num_envs else gymnasium.make(ID, **options)
    episodes = first_observations(env, seed=seed)
    number = env.np_random.random()
    np.testing.assert_equal(first_observations(env, seed=env.np_random_seed), episodes)
    assert env.np_random.random() == number


def test_every_bit_of_a_large_seed_counts():
    env = gymnasium.make(ID)
    seeds = [5, 5 + 2**63, 5 + 2**64, 5 + 2**127]
    assert len({env.reset(seed=seed)[0].tobytes() for seed in seeds}) == len(seeds)
    assert env.np_random_seed == seeds[-1]


def test_np_random_seed_repeats_the_episodes_in_sb3():
    envs = EuchreVecEnv(3)
    episodes = [envs.reset(), envs.reset()]
    seeds = envs.get_attr("np_random_seed")
    envs.seed(seeds[0])
    np.testing.assert_equal([envs.reset(), envs.reset()], episodes)
    [(observation, _)] = envs.env_method("reset", seed=seeds[2], indices=2)
    np.testing.assert_equal(observation, episodes[0][2])


@pytest.mark.parametrize("seed", [-1, 1.5, True, [1, -1]])
def test_a_bad_seed_changes_nothing(seed):
    envs = gymnasium.make_vec(ID, 2)
    envs.reset(seed=[8, 2])
    with pytest.raises(EuchreError, match="seed must be a whole number"):
        envs.reset(seed=seed)
    assert envs.np_random_seed == (8, 2)


@every_way_to_copy
def test_call_get_attr_and_set_attr_are_those_of_sync_vector_env(clone):
    options = {"episode": "hand", "render_mode": "ansi", "max_episode_steps": 50}
    original = gymnasium.make_vec(ID, 3, **options)
    original.set_attr("note", "before the copy")
    native = clone(original)
    sync = gymnasium.make_vec(ID, 3, "sync", **options)
    assert native.get_attr("note") == ("before the copy",) * 3

    def both(call):
        result = call(native)
        expected = call(sync)
        assert type(result) is type(expected)
        np.testing.assert_equal(result, expected)
        return result

    both(lambda envs: envs.reset(seed=[4, 9, 2**70]))
    both(lambda envs: envs.np_random_seed)
    for name in ("np_random_seed", "action_space", "render_mode", "action_masks", "render"):
        both(lambda envs, name=name: envs.get_attr(name))
    both(lambda envs: [(spec.id, spec.max_episode_steps) for spec in envs.get_attr("spec")])
    both(lambda envs: [generator.random() for generator in envs.get_attr("np_random")])
    both(lambda envs: envs.set_attr("note", [1, 2, 3]))
    assert both(lambda envs: envs.get_attr("note")) == (1, 2, 3)
    both(lambda envs: envs.set_attr("np_random", [np.random.default_rng(n) for n in range(3)]))
    both(lambda envs: envs.call("set_players", opponents=["novice", "random"]))
    both(lambda envs: envs.call("reset", options={"dealer": 2}))
    for _ in range(20):
        actions = both(lambda envs: envs.call("action_of", make("heuristic")))
        both(lambda envs, actions=actions: envs.step(np.array(actions)))
        both(lambda envs: envs.call("players"))
    both(lambda envs: [table.history for table in envs.get_attr("table")])
    for envs in (native, sync):
        with pytest.raises(AttributeError):
            envs.get_attr("nothing")
        with pytest.raises(ValueError, match="3 env"):
            envs.set_attr("note", [1, 2])
    assert original.get_attr("note") == ("before the copy",) * 3
