"""Every algorithm gives an ordinary run, and has settings like the trainer's own."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from torch.nn.utils import parameters_to_vector

from euchre_agents import make
from euchre_env import EuchreError, Views
from euchre_evaluation import evaluate
from euchre_training import Progress, TrainConfig, resume, train
from tests.app.commands import run
from tests.helpers import ROOT, TINY, positions
from tests.training.runs import ALGORITHMS, DMC, assert_no_gap_or_repeat, reports, set_up

SMALL = TINY | {"width": 48, "hands_per_round": 256, "batch_size": 256}


def tiny(algorithm, **settings):
    return TrainConfig.of(TINY | {"algorithm": algorithm, "hands": 384} | settings)


def rating(agent):
    return evaluate(agent, "heuristic", hands=4000, seed=0).points_per_hand


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(300)])


def test_ppo_improves_on_a_weak_teacher(tmp_path):
    """Imitation alone would end near the teacher, who plays its cards at random."""
    settings = SMALL | {"hands": 16_000, "init": "random-cards", "learning_rate": 0.004}
    train(tmp_path, tiny("ppo", **settings))
    assert rating(tmp_path) > rating("random-cards") + 0.2


def test_a_clone_plays_like_its_own_teacher(tmp_path, views):
    settings = SMALL | {"hands": 5000, "candidates": False, "learning_rate": 0.01}
    train(tmp_path, tiny("clone", teacher="novice", **settings))
    moves = make(tmp_path).act(views)

    def agreement(teacher):
        return (moves == make(teacher).act(views)).mean()

    assert agreement("novice") > max(0.8, agreement("heuristic") + 0.1)


def test_the_kl_penalty_pulls_ppo_towards_its_reference(tmp_path):
    def divergence(weight):
        settings = {"kl_weight": weight, "reference": "champion@0.1", "init": "none"}
        settings["learning_rate"] = 0.004
        config = tiny("ppo", **settings, **SMALL, hands=4000, report_seconds=1e-6)
        return train(tmp_path / str(weight), config).progress.reports[-1]["kl_from_reference"]

    assert divergence(1) < 0.6 * divergence(0)


def test_the_saved_agent_samples_as_ppos_policy_does(tmp_path):
    train(tmp_path, tiny("ppo", learning_rate=0.05))
    algorithm, self_play = set_up(20, algorithm="ppo", init=str(tmp_path))
    batch = self_play.trajectories(algorithm.settings.temperature)
    sampler = make(f"{tmp_path}@{algorithm.settings.temperature}")
    probabilities = sampler.probabilities(batch.as_views())[range(len(batch.views)), batch.actions]
    np.testing.assert_allclose(probabilities, batch.log_probabilities.exp(), atol=1e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_repeats_on_any_threads_and_resumes(tmp_path, algorithm):
    def start(threads):
        config = tiny(algorithm, threads=threads, hands=600, hands_per_round=300, batch_size=512)
        return train(tmp_path / str(threads), config).folder

    folder = start(threads=1)
    assert make(folder).fingerprint == make(start(threads=2)).fingerprint
    before = load_file(folder / "state.safetensors")
    resume(folder)  # With nothing left to do, it restores the state and saves it again.
    after = load_file(folder / "state.safetensors")
    assert before.keys() == after.keys()
    assert all(np.array_equal(before[name], after[name]) for name in before)
    assert any(name.startswith("added/critic") for name in after) == (algorithm == "ppo")

    assert resume(folder, hands=700).finished
    assert_no_gap_or_repeat(folder)
    first, second = reports(folder)
    assert 0 < first["cpu_seconds"] < second["cpu_seconds"]


def test_an_algorithms_settings_act_like_the_trainers():
    config = TrainConfig.of({"algorithm": "PPO", "clip": "0.1"})
    assert (config.algorithm, config.clip, config.gae_lambda) == ("ppo", 0.1, 0.65)
    assert replace(config, epochs=2).clip == 0.1
    assert pickle.loads(pickle.dumps(config)) == config
    assert TrainConfig.of(config.to_dict()).to_dict() == config.to_dict()
    assert TrainConfig(reuse=2).reuse == 2
    assert "reuse" not in config.to_dict()
    assert not hasattr(config, "reuse")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"algorithm": "ppo", "reuse": 2}, "reuse: there is no such setting.*ppo adds clip"),
        ({"algorithm": "ppo", "clip": -1}, "clip: Input should be greater than 0"),
        ({"algorithm": "ppo", "entropy": "inf"}, "entropy: it must be finite"),
        ({"algorithm": "dqn"}, "rollouts, ppo, clone or PATH.py:NAME"),
        ({"algorithm": DMC, "epsilon": 2}, "epsilon: Input should be less than or equal to 1"),
        ({"algorithm": DMC, "epsilom": 0}, "epsilom: there is no such setting"),
        ({"algorithm": "json:loads"}, "not a subclass of euchre_training.Algorithm"),
        ({"algorithm": "euchre_training:Algorithm"}, "must define both collect and learn"),
        ({"algorithm": "clone", "teacher": "nobody"}, "unknown agent 'nobody'"),
        ({"algorithm": "ppo", "device": "cuda"}, "ppo cannot run on device cuda"),
        ({"algorithm": DMC, "device": "cuda"}, "cannot run on device cuda"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_saved(tmp_path, settings, cause):
    with pytest.raises(EuchreError, match=cause):
        train(tmp_path, TrainConfig.of(settings))
    assert not (tmp_path / "state.safetensors").exists()


def test_the_command_sets_a_users_settings_and_a_resume_keeps_them(tmp_path):
    options = [f"--algorithm={DMC}", "--set=epsilon=0.5", "--set=width=8", "--set=report_hands=2"]
    ended = run("train", "--out", tmp_path, "--hands=64", "--json", *options)
    assert json.loads(ended.stdout)["config"]["epsilon"] == 0.5
    assert resume(tmp_path, hands=128, algorithm=DMC, epsilon="0.5").config.epsilon == 0.5
    with pytest.raises(EuchreError, match=r"made with epsilon=0\.5, not epsilon=0\.1"):
        resume(tmp_path, epsilon=0.1)
    with pytest.raises(EuchreError, match=r"made with algorithm=.*, not algorithm=ppo"):
        resume(tmp_path, algorithm="ppo")


@pytest.mark.parametrize(
    "settings",
    [{"algorithm": DMC}, {"algorithm": "clone", "teacher": f"{ROOT}/examples/rule_bot.py:bot"}],
)
def test_a_run_from_elsewhere_does_not_get_its_code_run(tmp_path, monkeypatch, settings):
    train(tmp_path / "run", tiny(**settings, hands=16))
    monkeypatch.chdir(tmp_path)
    assert make("run").fingerprint
    with pytest.raises(EuchreError, match="needs the code"):
        resume("run", hands=32)


NOISY_NETWORK = """
from torch import nn


def Noisy(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 32), nn.{layer}, nn.ReLU(), nn.Linear(32, outputs))
"""


@pytest.mark.parametrize("layer", ["Dropout(0.3)", "BatchNorm1d(32)"])
def test_a_policy_that_has_not_moved_is_not_clipped(tmp_path, layer):
    (tmp_path / "net.py").write_text(NOISY_NETWORK.format(layer=layer))
    config = tiny("ppo", network=f"{tmp_path}/net.py:Noisy", init="none", learning_rate=1e-12)
    assert train(tmp_path / "run", config).progress.reports[-1]["clip_fraction"] == 0


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_network_that_learns_is_the_one_that_plays(tmp_path, algorithm):
    (tmp_path / "net.py").write_text(NOISY_NETWORK.format(layer="Dropout(0.3)"))
    learning, self_play = set_up(20, algorithm=algorithm, network=f"{tmp_path}/net.py:Noisy")
    batch = self_play.trajectories(0.1)
    scores = learning.learner.estimate(batch.views, batch.choices).scores
    learned = (scores / 0.1).log_softmax(1).gather(1, batch.chosen[:, None])[:, 0]
    torch.testing.assert_close(learned, batch.log_probabilities, atol=0.03, rtol=0)


def test_fine_tuning_does_not_slow_the_new_critic():
    algorithm, self_play = set_up(20, algorithm="ppo", init="champion")
    modules = [algorithm.learner.network, algorithm.critic]
    before = [parameters_to_vector(module.parameters()) for module in modules]
    algorithm.learn([algorithm.collect(self_play)])
    after = [parameters_to_vector(module.parameters()) for module in modules]
    policy_step, critic_step = (
        (new - old).abs().max() for new, old in zip(after, before, strict=True)
    )
    assert critic_step > 20 * policy_step > 0


def test_a_metric_cannot_replace_a_counter_of_the_reports():
    with pytest.raises(EuchreError, match="reports 'hands' itself"):
        Progress().add_report({"hands": 3.0})


def test_minibatches_cover_the_rows_in_each_epoch():
    algorithm, _ = set_up(1, algorithm="ppo", batch_size=4, width=8)
    batches = list(algorithm.learner.minibatches(12, epochs=2))
    assert [len(batch) for batch in batches] == [4] * 6
    assert sorted(torch.cat(batches[:3]).tolist()) == list(range(12))
    assert not torch.equal(torch.cat(batches[:3]), torch.cat(batches[3:]))
    assert list(algorithm.learner.minibatches(0)) == []
