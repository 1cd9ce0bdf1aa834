import numpy as np
import pytest

from euchre_agents import make
from euchre_env import BatchEnv, EuchreError, IllegalActionError, euchre_v0


def last_legal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


@pytest.mark.parametrize(
    "options", [{}, {"episode": "hand", "suits": "relative"}, {"reward": "win"}]
)
def test_a_batch_of_one_is_the_pettingzoo_environment(options):
    batch, single = BatchEnv(1, **options), euchre_v0.raw_env(**options)
    step, episodes = batch.reset(seed=2), 0
    single.reset(seed=2)
    for _ in range(600):
        observation = single.last()[0]
        np.testing.assert_equal(step.observation[0], observation["observation"])
        assert f"player_{step.seat[0]}" == single.agent_selection
        single.step(last_legal(observation["action_mask"]))
        step = batch.step(last_legal(step.action_mask))
        assert step.rewards[0].tolist() == list(single.rewards.values())
        assert step.terminated[0] == single.terminations["player_0"]
        if step.terminated[0]:
            single.reset()
            episodes += 1
    assert episodes > 1


def test_threads_change_nothing():
    def run(threads):
        env = BatchEnv(5000, episode="hand", threads=threads)
        step = env.reset(seed=1)
        for _ in range(30):
            step = env.step(last_legal(step.action_mask))
        return tuple(step)

    np.testing.assert_equal(run(1), run(2))


def test_one_illegal_action_stops_the_whole_step():
    env = BatchEnv(3)
    actions = last_legal(env.reset(seed=0).action_mask)
    before, actions[2] = env.states.tobytes(), 99
    with pytest.raises(IllegalActionError, match=r"99 .*table 2"):
        env.step(actions)
    with pytest.raises(EuchreError, match="3 integer actions"):
        env.step([24.0, 24.0, 24.0])
    assert env.states.tobytes() == before


def test_an_agent_plays_the_same_games_in_relative_suits():
    def play(suits):
        env, agent = BatchEnv(16, suits=suits), make("heuristic")
        env.reset(seed=0)
        for _ in range(60):
            env.step(env.actions_of(agent))
        return list(env.views())

    assert play("relative") == play("absolute")
    env = BatchEnv(1)
    env.reset()
    with pytest.raises(EuchreError, match=r"euchre_agents\.make"):
        env.actions_of("heuristic")
