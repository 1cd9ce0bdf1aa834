"""An agent with `reset()` sees one seat's turns of one game, all and in order, or is refused."""

import copy
import io
import json
import pickle
import runpy
import shlex
import sys
import threading
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

from euchre_agents import AgentError, Master, Playout, PolicyAgent, make, serve
from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_app.web.choices import MenuChoices
from euchre_app.web.game import GameInProgress, Setup
from euchre_env import BatchEnv, EuchreError, Rules, Table, euchre_v0
from euchre_evaluation import evaluate, tournament
from euchre_evaluation.timing import seconds_per_decision
from euchre_training import exploit, train
from tests import recorder
from tests.helpers import ROOT
from tests.recorder import LOG, Recorder
from tests.training.runs import tiny

ENV = "euchre_agents:Euchre-v0"
SHORT = Rules(target_score=3)
SPEC = f"{recorder.__file__}:Recorder"
PROGRAM = "exec:--memory " + shlex.join([sys.executable, "-S", "-P", recorder.__file__])


class Batched:
    def __init__(self):
        self.recorder = Recorder()

    def reset(self):
        self.recorder.reset()

    def act(self, views):
        return list(map(self.recorder, views))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown():
    """Empty the log, and return what was shown after each reset. No instance may have two seats."""
    games = defaultdict(list)
    seats = defaultdict(set)
    for line in Path(LOG).read_text().splitlines():
        instance, game, view = json.loads(line)
        games[game].append(view)
        seats[instance].add(view["seat"])
    Path(LOG).unlink()
    assert all(len(each) == 1 for each in seats.values())
    return sorted(games.values(), key=json.dumps)


def play_by_hand(seats, seed, game, whole_game=True, on_turn=None):
    """Play with a new recorder in each of `seats` and `heuristic` elsewhere. Return the score."""
    table = Table(SHORT, seed=seed, game=game)
    players = [Recorder() if seat in seats else make("heuristic") for seat in range(4)]
    for seat in seats:
        players[seat].reset()
    while not (table.game_is_over if whole_game else table.hand_is_over):
        if table.hand_is_over:
            table.next_hand()
        view = table.view()
        action = players[table.turn](view)
        if on_turn:
            on_turn(view, action)
        table.step(action)
    return table.score


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        (Recorder, {"games": 6, "batch_size": 1, "threads": 1}),
        (Recorder(), {"games": 6, "threads": 2}),
        (Batched, {"hands": 6, "batch_size": 2}),
        (SPEC, {"games": 6, "batch_size": 2, "threads": 2}),
        (PROGRAM, {"games": 6, "batch_size": 2, "threads": 2}),
    ],
    ids=["class", "object", "batched", "spec", "program"],
)
def test_a_match_shows_each_seat_just_what_it_sees_at_a_table_of_its_own(agent, options):
    evaluate(agent, "heuristic", seed=5, rules=SHORT, **options)
    in_match = shown()
    for game in range(3):
        for seats in ((0, 2), (1, 3)):
            play_by_hand(seats, 5, game, whole_game="games" in options)
    assert in_match == shown()
    assert any(len(view["legal"]) == 1 for game in in_match for view in game)


def test_an_agent_that_calls_itself_thread_safe_gets_the_same_result_in_any_pool_and_batch():
    agent = Recorder()
    agent.thread_safe = True
    outcomes = []
    for threads, batch_size in ((1, 1), (3, 2), (1, None)):
        options = {"threads": threads, "batch_size": batch_size, "seed": 1, "rules": SHORT}
        result = evaluate(agent, [agent, "novice"], games=12, **options)
        outcomes.append((result.points_per_hand, shown()))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert agent.identity is None  # Only its copies played.


def test_luck_adjustment_asks_the_rated_agent_nothing_more():
    plain = evaluate(Recorder, "heuristic", hands=4, seed=2)
    in_plain_match = shown()
    adjusted = evaluate(Recorder, "heuristic", hands=4, seed=2, luck_adjusted=True)
    assert shown() == in_plain_match
    assert adjusted.plain_points_per_hand == plain.points_per_hand


def test_timing_shows_it_the_hands_that_it_plays_itself():
    assert seconds_per_decision(make(Recorder), 0, SHORT).value > 0
    timed = shown()
    for game in range(len(timed) + 5):  # In some hands South has no turn.
        play_by_hand([0], 0, game, whole_game=False)
    by_hand = shown()
    assert all(game in by_hand for game in timed)


def test_a_tournament_plays_and_times_it():
    result = tournament([Recorder, "novice"], hands=8, seed=0)
    assert not result.disqualified
    assert all(row.seconds_per_decision > 0 for row in result.standings)


def test_every_instance_is_closed_but_the_callers_own():
    events = []

    class Closes(Recorder):
        def close(self):
            events.append(self.identity)

    evaluate(Closes(), "heuristic", hands=4, seed=0)
    instances = {json.loads(line)[0] for line in Path(LOG).read_text().splitlines()}
    assert sorted(events) == sorted(instances)


def finish_episode(env, agent):
    """Play the learner's seat with `agent`, and return the rewards."""
    rewards = []
    terminated = False
    while not terminated:
        _, reward, terminated, _, _ = env.step(env.action_of(agent))
        rewards.append(reward)
    return rewards


def test_the_environment_resets_every_seat_for_each_episode_even_of_the_same_seed():
    options = {"partner": Recorder, "opponents": Recorder(), "seat": "random", "suits": "relative"}
    env = gymnasium.make(ENV, rules=SHORT, **options).unwrapped
    agent = Recorder()
    for seed in (3, 3, None, None):
        env.reset(seed=seed)
        finish_episode(env, agent)
    in_env = shown()
    for game in (0, 0, 1, 2):
        play_by_hand(range(4), 3, game)
    assert in_env == shown()


@pytest.mark.parametrize("kind", ["vector", "sb3", "sub-environments"])
def test_each_table_of_a_vector_has_instances_of_its_own(kind):
    options = {"partner": Recorder, "opponents": Recorder, "rules": SHORT}
    agent = make(Recorder)
    if kind == "sb3":
        envs = EuchreVecEnv(3, **options)
        envs.seed(7)
        envs.reset()
    else:
        envs = gymnasium.make_vec(ENV, 3, **options)
        envs.reset(seed=7)
    if kind == "sub-environments":
        for env in envs.envs:
            finish_episode(env, agent)
            env.reset()
        for env in envs.envs:
            finish_episode(env, agent)
    else:
        episodes = np.zeros(3)
        while episodes.min() < 2:
            episodes += envs.step(envs.actions_of(agent))[2]
    in_envs = shown()
    for seed in (7, 8, 9):
        for game in (0, 1):
            play_by_hand(range(4), seed, game)
    assert all(game in in_envs for game in shown())


@pytest.mark.parametrize("opponents", [Recorder(), PROGRAM], ids=["object", "program"])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_an_environment_remembers_the_game_so_far(opponents, copied):
    agent = Recorder()
    with gymnasium.make(ENV, opponents=opponents, rules=Rules(target_score=6)).unwrapped as env:
        env.reset(seed=0)
        for _ in range(4):
            env.step(env.action_of(agent))
        other, others_agent = copied((env, agent))
        with other:
            assert finish_episode(other, others_agent) == finish_episode(env, agent)
            assert other.table.history == env.table.history


def test_action_of_may_be_asked_twice_but_may_not_skip_a_turn():
    env = gymnasium.make(ENV, rules=SHORT).unwrapped
    agent = Recorder()
    env.reset(seed=0)
    for _ in range(3):
        action = env.action_of(agent)
        assert env.action_of(agent) == action
        env.step(action)
    assert max(map(len, shown())) == 3
    env.step(env.action_masks().argmax())
    with pytest.raises(EuchreError, match="missed a turn"):
        env.action_of(agent)


def test_the_browser_table_resets_for_a_new_game_and_catches_up_after_a_failure():
    def play(game, moves):
        for _ in range(moves):
            state = game.state()
            if state["result"]:
                game.next_hand()
            elif state["legal"]:
                game.act(make("heuristic")(game._table.view()))
            else:
                game.advance()

    setup = Setup([PROGRAM] * 3, rules={"target_score": 3}, seed=4)
    with closing(GameInProgress(setup)) as game:
        play(game, 6)
        game.new_game(MenuChoices())
        play(game, 8)
        Path("broken").touch()
        with pytest.raises(EuchreError, match="agent failed"):
            play(game, 4)
        Path("broken").unlink()
        while not game._table.game_is_over:
            play(game, 1)
    at_table = shown()
    play_by_hand([1, 2, 3], 4, 1)
    assert all(game in at_table for game in shown())


def answers_of(agent, requests):
    answers = io.BytesIO()
    serve(agent, io.BytesIO("\n".join(map(json.dumps, requests)).encode()), answers)
    return answers.getvalue().decode().splitlines()


def test_serve_keeps_a_memory_for_each_seat_of_each_table():
    turns = []
    seats_seen = set()

    def note(view, action):
        turns.append((view.to_dict() | {"reset": view.seat not in seats_seen}, action))
        seats_seen.add(view.seat)

    play_by_hand(range(4), 0, 0, whole_game=False, on_turn=note)
    requests = [view | {"table": table} for view, _ in turns for table in (0, 9)]
    expected = [action for _, action in turns for _ in range(2)]
    assert answers_of(Recorder, requests * 2) == expected * 2
    assert answers_of("heuristic", requests[:1])[0] in requests[0]["legal"]

    first = requests[0]
    bad = [Table().view().to_dict(), first | {"table": -1}, first | {"reset": False}]
    causes = ["has memory", "table must be", "needs reset"]
    for answer, cause in zip(answers_of(Recorder, bad), causes, strict=True):
        assert cause in answer


@pytest.mark.parametrize("spec", [Recorder, SPEC, PROGRAM], ids=["class", "spec", "program"])
def test_it_is_refused_outside_a_seat(spec):
    views = Table().views()
    batch = BatchEnv(1)
    batch.reset()
    with closing(make(spec)) as agent:
        for ask in (
            lambda: agent.act(views),
            lambda: agent.probabilities(views),
            lambda: Playout(agent),
            lambda: Master(make("champion"), opponents=agent),
            lambda: batch.actions_of(agent),
        ):
            with pytest.raises(EuchreError, match="has memory"):
                ask()
    assert not Path(LOG).exists()


def test_training_refuses_it_before_it_plays_a_hand(tmp_path):
    for start in (
        lambda: train(tmp_path / "run", tiny(guest=SPEC)),
        lambda: train(tmp_path / "run", tiny(init=SPEC)),
        lambda: exploit(Recorder, hands=8, eval_hands=2),
    ):
        with pytest.raises(EuchreError, match="has memory"):
            start()
    assert not Path(LOG).exists()


def test_pettingzoo_refuses_an_object_that_would_see_all_four_hands():
    env = euchre_v0.env()
    env.reset(seed=0)
    with pytest.raises(EuchreError, match="has memory"):
        env.action_of(Batched())


def test_an_object_whose_copies_would_not_be_its_own_is_refused():
    def policy(observations, masks):
        return masks.argmax(1)

    policy.reset = lambda: None
    with pytest.raises(AgentError, match="share its memory"):
        evaluate(PolicyAgent(policy), "random", hands=2, seed=0)

    locked = Recorder()
    locked.lock = threading.Lock()
    with pytest.raises(AgentError, match="Give its class"):
        evaluate(locked, "random", hands=2, seed=0)


def mean_return(policy, hands, seed):
    """A duplicate match seats the rated agent South at one table, and West at the other."""
    total = 0.0
    for seat in (0, 1):
        env = gymnasium.make(ENV, episode="hand", suits="relative", seat=seat)
        for hand in range(hands // 2):
            observation, info = env.reset(seed=seed if hand == 0 else None)
            policy.reset()
            terminated = False
            while not terminated:
                (action,) = policy(observation[None], info["action_mask"][None])
                observation, reward, terminated, _, info = env.step(action)
                total += reward
    return total / hands


def test_the_recurrent_examples_rating_equals_its_mean_return():
    example = runpy.run_path(str(ROOT / "examples" / "recurrent.py"))
    torch.manual_seed(0)
    policy = example["Recurrent"]()
    with torch.no_grad():
        policy.cell.weight_hh *= 10  # Its play then depends much on its memory.
    before = policy.head.weight.clone()
    example["train"](policy, updates=1, tables=8)
    assert not torch.equal(policy.head.weight, before)

    agent = PolicyAgent(policy, suits="relative")
    result = evaluate(agent, "heuristic", partner_a="heuristic", hands=100, seed=0)
    assert result.points_per_hand == pytest.approx(mean_return(policy, 100, seed=0))
