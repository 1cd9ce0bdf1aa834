"""`BatchEnv` plays the same games as the PettingZoo environment."""

import numpy as np
import pytest

from euchre_agents import make
from euchre_env import BatchEnv, EuchreError, IllegalActionError, Table, decode, euchre_v0
from euchre_env.core.state import DISCARD, PLAY
from tests.helpers import SOUTH_MARCHES


def last_legal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


@pytest.mark.parametrize(
    "options", [{}, {"episode": "hand", "suits": "relative"}, {"reward": "win"}]
)
def test_a_batch_of_one_is_the_pettingzoo_environment(options):
    batch = BatchEnv(1, **options)
    single = euchre_v0.raw_env(**options)
    step = batch.reset(seed=2)
    single.reset(seed=2)
    episodes = 0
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
    actions[2] = 99
    before = env.states.tobytes()
    with pytest.raises(IllegalActionError, match=r"99 .*table 2"):
        env.step(actions)
    with pytest.raises(EuchreError, match="3 integer actions"):
        env.step([24.0, 24.0, 24.0])
    assert env.states.tobytes() == before


def test_an_agent_plays_the_same_games_in_relative_suits():
    def play(suits):
        env = BatchEnv(16, suits=suits)
        agent = make("heuristic")
        env.reset(seed=0)
        for _ in range(60):
            env.step(env.actions_of(agent))
        return list(env.views())

    assert play("relative") == play("absolute")


def test_actions_of_needs_an_agent_and_not_a_spec():
    env = BatchEnv(1)
    env.reset()
    with pytest.raises(EuchreError, match=r"euchre_agents\.make"):
        env.actions_of("heuristic")


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_state_observe_history_and_final_agree_with_pettingzoo(suits):
    batch = BatchEnv(1, suits=suits)
    single = euchre_v0.env(suits=suits, episode="hand")
    step = batch.reset(seed=3)
    single.reset(seed=3)
    random = np.random.default_rng(0)
    hands = 0
    while hands < 3:
        assert (batch.observe() == step.observation).all()
        action = random.choice(np.flatnonzero(step.action_mask[0]))
        step = batch.step([action])
        single.step(action)
        assert batch.hand_ended[0] == single.table.hand_is_over
        assert (batch.state(final=True)[0] == single.state()).all()
        for seat in range(4):
            seen = single.observe(f"player_{seat}")
            view = single.table.view(seat)
            assert (batch.observe([seat], final=True)[0] == seen["observation"]).all()
            moves = batch.history(seat, final=True)
            length = moves.length[0]
            relative_seats = [(mover - seat) % 4 for mover, _, _ in view.history]
            assert (moves.seat[0, :length] == relative_seats).all()
            assert (moves.seat[0, length:] == -1).all()
            segments = decode(seen["observation"])
            for phase, name in ((PLAY, "played_by"), (DISCARD, "discard")):
                cards = moves.action[0][(moves.phase[0] == phase) & (moves.action[0] >= 0)]
                assert sorted(cards) == sorted(segments[name].nonzero()[-1])
        if batch.hand_ended[0]:
            hands += 1
            assert batch.history().length[0] == 0
            table = Table.from_state(batch.states[0])
            single.reset(
                options={"deal": table.deal, "dealer": table.view().dealer, "score": table.score}
            )


def test_each_table_can_start_at_its_own_position():
    env = BatchEnv(3)
    marching = {"deal": SOUTH_MARCHES, "dealer": 3, "history": ["pass"]}
    usual = env.reset(seed=0).observation
    step = env.reset(seed=0, options=[marching, None, {"score": [9, 2]}])
    assert (step.observation[1] == usual[1]).all()
    assert [view.score for view in env.views()] == [[0, 0], [0, 0], [9, 2]]
    assert step.seat[0] == 1
    assert set(env.views(0)[0].hand) == set(SOUTH_MARCHES.hands[0].split())
    assert (env.reset(options=marching).seat == 1).all()
    for options, cause in (([None], "each of 3"), ([None, {"dealer": 7}, None], "table 1: dealer")):
        with pytest.raises(EuchreError, match=cause):
            env.reset(options=options)
        assert [view.seat for view in env.views()] == [1, 1, 1]


@pytest.mark.parametrize("seats", [4, -1, [0, 1], 0.5, [0, 1, 256]])
def test_seats_are_checked(seats):
    env = BatchEnv(3)
    env.reset()
    with pytest.raises(EuchreError, match="from 0 to 3"):
        env.observe(seats)


def test_views_are_indexed_by_masks_and_arrays():
    env = BatchEnv(4)
    env.reset(seed=0)
    views = env.views()
    first, _, third, last = views
    assert list(views[np.array([True, False, True, False])]) == [first, third]
    assert list(views[[-1, 0]]) == [last, first]
    assert views[np.int64(2)] == third
    assert len(views[[]]) == 0
    for index in (4, [4], np.ones(3, bool)):
        with pytest.raises(IndexError):
            views[index]
