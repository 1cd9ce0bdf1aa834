"""Every example runs briefly, and gives a result that a broken version of it would not.

The trainings that are long enough to show learning are heavy tests. Each threshold on a learner's
strength lies between its result before training and after it.
"""

import importlib.util
import itertools
import re
import runpy
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import euchre_evaluation
import euchre_training
from euchre_agents import make
from euchre_env import BatchEnv, Deal, Table
from euchre_evaluation import evaluate, table_stats
from euchre_training import TrainConfig, train
from tests.helpers import ROOT, SOUTH_MARCHES, keep_ray_local
from tests.training.runs import DMC, reports, tiny

EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def _repeatable(monkeypatch, tmp_path):
    """Fix the seeds that the examples leave open, and keep their side effects in the test."""
    monkeypatch.setattr(euchre_evaluation, "evaluate", partial(evaluate, seed=0))
    write_dataset = partial(euchre_training.write_dataset, seed=0)
    monkeypatch.setattr(euchre_training, "write_dataset", write_dataset)
    torch.manual_seed(0)
    monkeypatch.setattr(torch, "set_float32_matmul_precision", lambda _: None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_script(monkeypatch, capsys):
    """A function that runs an example as from the command line, and returns its output."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def load(name):
    spec = importlib.util.spec_from_file_location(name, EXAMPLES / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_with_fake_clock(name):
    """A second passes whenever the example reads the time, so that its work is always the same."""
    module = load(name)
    module.time = SimpleNamespace(monotonic=itertools.count().__next__)
    return module


def points_per_hand(output):
    """The figure in the last match result of some output."""
    return float(re.findall(r"points a hand   (\S+)", output)[-1])


def test_every_example_has_a_test():
    tested = {name.removeprefix("test_") for name in globals() if name.startswith("test_")}
    tested_elsewhere = {"recurrent", "openspiel_nfsp", "psro", "nfsp", "rnad"}
    for path in EXAMPLES.glob("*.*"):
        assert any(name.startswith(path.stem) for name in tested | tested_elsewhere), path.name


def test_rule_bot_calls_on_three_trumps_and_beats_random(run_script):
    bot = load("rule_bot").bot
    deal = Deal(["JD TH QH 9C 9S", "AH KH AC AS AD", "TC JC QC KC TS", "JS QS KS 9D TD"], "9H")
    assert bot(Table(deal=deal, dealer=3).view()) == "call H"  # The jack of diamonds is a trump.
    assert bot(Table(deal=deal, dealer=0).view()) == "pass"
    assert points_per_hand(run_script("rule_bot")) > 0.9


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_bot_in_javascript_ties_with_the_python_one_on_every_deal():
    result = evaluate(f"exec:node '{EXAMPLES}/bot.js'", load("rule_bot").bot, games=40, seed=0)
    assert result.points_per_hand == 0
    assert result.variance_saved == 1


def test_client_scores_exactly_as_the_champion_does(run_script):
    direct = evaluate("champion", "club", hands=200, seed=0)
    assert run_script("client") == f"{direct}\n".replace(direct.agents["a"].name, "ask_server")


def test_ismcts_goes_alone_on_a_sure_march_in_either_team(run_script):
    ismcts = load("ismcts").ismcts
    *others, last = SOUTH_MARCHES.hands
    west_marches = Deal([last, *others], SOUTH_MARCHES.upcard)
    assert ismcts(Table(deal=SOUTH_MARCHES, dealer=3).view()) == "alone H"
    assert ismcts(Table(deal=west_marches, dealer=0).view()) == "alone H"
    assert ismcts(Table(deal=SOUTH_MARCHES, dealer=0).view()) == "pass"  # West has no trump.
    assert run_script("ismcts", 2).startswith("ismcts against pimc")


def test_cleanrl_ppo_runs(run_script):
    assert "ppo against random-cards" in run_script("cleanrl_ppo", 1)


@pytest.mark.heavy
def test_cleanrl_ppo_learns(run_script):
    assert points_per_hand(run_script("cleanrl_ppo", 5)) > -0.38


def test_cleanrl_ppo_advantages_stop_at_the_end_of_a_hand():
    rollout = SimpleNamespace(
        values=torch.tensor([[0.5], [1.0], [-1.0]]),
        rewards=torch.tensor([[0.0], [2.0], [0.0]]),
        terminated=torch.tensor([[False], [True], [False]]),
    )
    advantages = load("cleanrl_ppo").estimate_advantages(rollout, torch.tensor([7.0]), 0.25)
    assert advantages.tolist() == [[0.75], [1.0], [8.0]]


def test_maskable_ppo_runs(capsys):
    load_with_fake_clock("maskable_ppo").main(minutes=0.35)  # This is time for one update.
    assert "maskable-ppo against random-cards" in capsys.readouterr().out


@pytest.mark.heavy
def test_maskable_ppo_learns(capsys):
    load_with_fake_clock("maskable_ppo").main(minutes=2)
    assert points_per_hand(capsys.readouterr().out) > -0.5


def test_sb3_to_onnx_plays_the_policy_that_was_trained(capsys):
    example = load("sb3_to_onnx")
    model = example.train(steps=1)
    example.train = lambda steps: model
    example.main(steps=1)
    assert f"{example.OUT}@1 against random-cards" in capsys.readouterr().out

    greedy = make(example.OUT)
    sampling = make(f"{example.OUT}@1")
    env = BatchEnv(64, suits=example.SUITS)
    step = env.reset(seed=0)
    for _ in range(30):
        observations, masks = step.observation, step.action_mask
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        assert env.actions_of(greedy).tolist() == actions.tolist()

        policy = model.policy.get_distribution(torch.from_numpy(observations), masks)
        expected = policy.distribution.probs.detach().numpy()
        # The agent's probabilities are in absolute suits, so the columns are in another order.
        assert np.sort(sampling.probabilities(env.views())) == pytest.approx(
            np.sort(expected), abs=1e-5
        )
        step = env.step(actions)


def test_selfplay_ppo_runs_its_warm_start_and_then_ppo(capsys):
    example = load_with_fake_clock("selfplay_ppo")
    example.main(example.Args(minutes=0.05, tables=32, warm_start_fraction=0.5))
    assert "points a hand" in capsys.readouterr().out


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("warm_start_fraction", "threshold"), [(1, -0.45), (0, -1.25)], ids=["imitation", "ppo"]
)
def test_selfplay_ppo_learns(warm_start_fraction, threshold, capsys):
    example = load_with_fake_clock("selfplay_ppo")
    settings = {"minutes": 0.125, "tables": 256, "minibatch_size": 256}
    example.main(example.Args(**settings, warm_start_fraction=warm_start_fraction))
    assert points_per_hand(capsys.readouterr().out) > threshold


def test_selfplay_ppo_returns_change_sign_between_the_teams():
    example = load("selfplay_ppo")

    def decision(sign, value):
        fields = dict.fromkeys(example.Decisions._fields, torch.tensor([0]))
        fields["signs"] = torch.tensor([sign])
        fields["values"] = torch.tensor([value])
        return example.Decisions(**fields)

    trajectory = [decision(sign=1.0, value=0.0), decision(sign=-1.0, value=2.0)]
    batch, returns = example.make_batch(trajectory, points=torch.tensor([2.0]), gae_lambda=0.25)
    # Team 1 expected to gain 2 and lost 2, so team 0's return lies a quarter of the way from -2.
    assert dict(zip(batch.signs.tolist(), returns.tolist(), strict=True)) == {-1: -2, 1: -1}


def test_clone_runs(run_script):
    assert "clone against heuristic" in run_script("clone", 40)


@pytest.mark.heavy
def test_clone_learns_to_play_nearly_as_well_as_the_heuristic(run_script):
    _, _, against_heuristic = run_script("clone", 3000).partition("clone against heuristic")
    assert points_per_hand(against_heuristic) > -0.35


@pytest.mark.parametrize(("name", "ranks"), [("Residual", False), ("ByFeatures", True)])
def test_custom_network_trains_with_or_without_scores(name, ranks):
    train("run", tiny(network=f"{EXAMPLES}/custom_network.py:{name}", hands=64))
    assert type(make("run").model.module).__name__ == name
    (report,) = reports(Path("run"))
    assert (report["action_loss"] != report["points_loss"]) == ranks


@pytest.mark.heavy
def test_custom_network_learns_from_segments_and_features():
    network = f"{EXAMPLES}/custom_network.py:ByFeatures"
    train("run", tiny(network=network, hands=8000, hands_per_round=512, batch_size=256))
    assert evaluate("run", "random-cards", hands=4000, seed=0).points_per_hand_ci[0] > 0.2


def test_custom_reward_penalizes_only_a_team_that_is_euchred():
    outcome = SimpleNamespace(
        points=torch.tensor([[0, 2], [1, 0], [0, 1]]),
        tricks=torch.tensor([[2, 3], [3, 2], [2, 3]]),
        made_trump=torch.tensor([[True, False], [True, False], [False, True]]),
    )
    assert load("custom_reward").timid(outcome).tolist() == [-4, 1, -1]


@pytest.mark.heavy
def test_custom_reward_makes_an_agent_timid():
    def euchred(folder, reward):
        sizes = {"hands": 3000, "report_hands": 2, "batch_size": 256, "hands_per_round": 512}
        train(folder, TrainConfig(init="champion-v1", learning_rate=2e-3, reward=reward, **sizes))
        return table_stats(folder, 200, seed=0).figures["euchred"]

    timid = euchred("timid", f"{EXAMPLES}/custom_reward.py:timid")
    assert timid.ci[1] < euchred("plain", "points").ci[0]


@pytest.mark.heavy
def test_dmc_improves_on_a_weak_teacher():
    """The tests of the algorithms have its short runs."""
    sizes = {"hands": 16_000, "width": 48, "hands_per_round": 256, "batch_size": 256}
    train("run", tiny(algorithm=DMC, init="random-cards", learning_rate=0.004, **sizes))
    learned = evaluate("run", "heuristic", hands=4000, seed=0)
    teacher = evaluate("random-cards", "heuristic", hands=4000, seed=0)
    assert learned.points_per_hand > teacher.points_per_hand + 0.2


def test_transformer_learns_from_the_history():
    network = f"{EXAMPLES}/transformer.py:MoveTransformer"
    settings = {"inputs": "observation", "averaging": 0, "weight_decay": 0, "hands": 128}
    train("run", tiny(algorithm="ppo", network=network, **settings))
    assert load_file("run/agent.safetensors")["position"][:20].abs().sum(1).all()
    assert evaluate("run", "random", hands=20, seed=0).hands == 20


@pytest.mark.heavy
def test_compare_settings_compares_the_wide_runs_with_the_narrow_ones(run_script):
    output = run_script("compare_settings", 300, "widths")
    *curve, best, duel = output.partition("\n  ")[0].splitlines()
    assert curve
    assert all("width gains" in line for line in curve)
    assert Path(best.partition(": ")[2]).parts[0] == "widths"
    first, second = re.match(r"(\S+) against (\S+):", duel).groups()
    assert make(first).architecture.width == 128
    assert make(second).architecture.width == 32


def test_openspiel_ismcts_goes_alone_on_a_sure_march(run_script):
    agent = make(load("openspiel_ismcts").ismcts(simulations=30))
    assert agent(Table(deal=SOUTH_MARCHES, dealer=3).view()) == "alone H"
    assert run_script("openspiel_ismcts", 2, 5).startswith("IS-MCTS against heuristic")


def test_openspiel_cfr_is_nearer_an_equilibrium_than_any_agent(run_script):
    solution, *agents = map(
        float, re.findall(r"NashConv .*: (\S+)", run_script("openspiel_cfr", 8, 12))
    )
    assert solution < 0.05 < max(agents)


def test_packets_matter_only_after_a_poor_shuffle(run_script):
    def difference_and_margin(line):
        return map(float, re.search(r"(\S+)% ± (\S+)%", line).groups())

    _header, one_riffle, *_, fair = run_script("packets", 4000).splitlines()
    difference, margin = difference_and_margin(one_riffle)
    assert difference > margin
    difference, margin = difference_and_margin(fair)
    assert abs(difference) < 2 * margin


def output_of_process(name, *arguments):
    command = [sys.executable, EXAMPLES / f"{name}.py", *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.heavy
def test_torchrl_ppo_learns():
    # Before training it samples almost uniformly, and so ties with its opponent, `random`.
    assert points_per_hand(output_of_process("torchrl_ppo", 20)) > 0.1


@pytest.mark.heavy
def test_rllib_ppo_learns(monkeypatch, tmp_path):
    keep_ray_local(monkeypatch, home=tmp_path)
    output = output_of_process("rllib_ppo", 5)
    first, *_, last = map(float, re.findall(r"iteration \d+: (\S+)", output))
    assert last > first + 0.15
    assert points_per_hand(output) > 0.3
