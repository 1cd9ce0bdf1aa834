"""Whole training runs: that they learn and repeat, and what their settings mean."""

import json
import shlex
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file
from torch import nn

from euchre_agents import make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_agents.specs import weights_path
from euchre_env import EuchreError, Rules
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, resume, train, tune
from tests.app.commands import run
from tests.helpers import FIXTURES, ROOT
from tests.training.runs import TINY_OPTIONS, reports, tiny

TIMID = f"{ROOT}/examples/custom_reward.py:timid"


@pytest.mark.x86
def test_a_short_run_learns(tmp_path):
    train(tmp_path, tiny(hands=8000, width=32, hands_per_round=512, batch_size=256))
    match = evaluate(tmp_path, "random-cards", hands=6000, seed=0)
    assert match.points_per_hand_ci[0] > 0.2
    figures = {"action_loss", "value_loss", "bid_loss", "call_rate", "points_per_hand"}
    assert figures <= set(reports(tmp_path)[-1])


@pytest.mark.x86
def test_a_seed_decides_the_weights(tmp_path):
    def weights(name, seed):
        return make(train(tmp_path / name, tiny(seed=seed)).folder).fingerprint

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


@pytest.mark.parametrize(
    "settings",
    [
        {"init": "none", "inputs": "observation", "reward": "points", "averaging": 0},
        {"init": "pimc:1", "hands": 16, "rules": {"stick_the_dealer": True, "target_score": 5}},
        {"guest": "champion", "guest_opponents_share": 0.5, "hands": 1},
    ],
)
def test_other_settings_train_to_the_limit(tmp_path, settings):
    result = train(tmp_path, tiny(**settings))
    assert (result.finished, result.progress.hands) == (True, result.config.hands)


def test_the_default_learning_rate_keeps_the_strength_of_a_network_given_as_init(tmp_path):
    train(tmp_path, TrainConfig(init="champion", hands=3000, batch_size=256, report_hands=2))
    assert evaluate(tmp_path, "champion", hands=10_000, seed=0).points_per_hand > -0.025


@pytest.mark.parametrize("init", [" Champion", "champion:v1"])
def test_any_name_of_a_network_starts_from_its_weights_with_no_warm_start(tmp_path, init):
    result = train(tmp_path, TrainConfig(init=init, hands=64, report_hands=2))
    assert result.config.init_share == 0
    trained = load_file(tmp_path / "agent.safetensors")
    for name, initial in load_file(weights_path(init)).items():
        np.testing.assert_allclose(trained[name], initial, atol=1e-4)


def test_the_ema_is_what_is_saved_as_the_agent(tmp_path):
    train(tmp_path, tiny())
    state = load_file(tmp_path / "state.safetensors")
    agent = load_file(tmp_path / "agent.safetensors")
    assert all(np.array_equal(agent[name], state[f"average/{name}"]) for name in agent)
    assert not all(np.array_equal(agent[name], state[f"module/{name}"]) for name in agent)


def test_a_setting_that_init_would_override_is_an_error(tmp_path):
    with pytest.raises(
        EuchreError, match="width cannot be 16: init champion-v1 brings its own, 256"
    ):
        train(tmp_path, TrainConfig(init="champion-v1", width=16))


def test_a_temperature_on_init_is_refused(tmp_path):
    with pytest.raises(EuchreError, match=r"init champion@0\.2 has a temperature"):
        train(tmp_path, TrainConfig(init="champion@0.2", hands=8))


def test_threads_change_no_weight(tmp_path):
    def weights(threads):
        config = tiny(threads=threads, hands=1024, hands_per_round=512)
        return make(train(tmp_path / str(threads), config).folder).fingerprint

    assert weights(threads=1) == weights(threads=2)


@pytest.mark.parametrize(
    ("settings", "pruned"),
    [
        ({"reward": "points"}, True),
        ({"reward": TIMID}, False),
        ({"reward": TIMID, "init": FIXTURES / "run-2"}, False),
        ({"reward": TIMID, "candidates": True}, True),
    ],
)
def test_actions_are_pruned_by_default_only_if_the_aim_is_to_win(tmp_path, settings, pruned):
    train(tmp_path, tiny(hands=8, **settings))
    assert make(tmp_path).architecture.candidates == pruned


@pytest.mark.parametrize("folder", ["portable", "heuristic", "my run"])
def test_the_printed_command_rates_the_run(tmp_path, monkeypatch, folder):
    monkeypatch.chdir(tmp_path)
    printed = run("train", "--out", folder, "--hands=8", *TINY_OPTIONS).stdout
    _, *command = shlex.split(printed.partition("Rate it with: ")[2])
    rated = json.loads(run(*command, "--hands=20", "--seed=0", "--json").stdout)
    expected = evaluate(Path(folder), "builtin:heuristic", hands=20, seed=0)
    assert rated["agents"] == expected.to_dict()["agents"]


def test_runs_with_built_in_names_change_no_default_and_no_stored_setting(tmp_path, monkeypatch):
    def weights(folder):
        train(folder, tiny(algorithm="clone", init_share=0.5))
        return make(resume(folder, hands=384).folder).fingerprint

    monkeypatch.chdir(tmp_path)
    expected = weights("before")
    train("typed", tiny(algorithm="clone", teacher="champion", guest="heuristic", hands=8))
    shutil.copytree(FIXTURES / "run-3", "heuristic")
    shutil.copytree(FIXTURES / "run-3", "champion")
    assert weights("after") == expected
    assert resume("typed", hands=16).finished
    assert resume("heuristic", hands=2008).finished
    with pytest.raises(EuchreError, match="heuristic is ambiguous"):
        train("refused", tiny(guest="heuristic"))
    guest = train("by-path", tiny(guest=Path("heuristic"), hands=8)).config.guest
    assert weights_path(guest) == Path("heuristic/agent.safetensors")


def test_the_progress_matches_keep_their_first_opponent(tmp_path):
    def play_itself(_):
        return [tmp_path / "snapshots" / "128.safetensors", "heuristic"]

    # The weights hardly move, so every match against one opponent has the same result.
    settings = {"learning_rate": 1e-12, "keep_every": 128, "report_seconds": 1e-6}
    train(tmp_path, tiny(guest="novice", **settings), next_guest=play_itself)
    result = resume(tmp_path, hands=384, guest="club")
    (points,) = {report["points_per_hand"] for report in reports(tmp_path)}
    assert points < 0
    assert [report["opponent"] for report in reports(tmp_path)] == ["novice"] * 3
    assert "points a hand against novice" in str(result)


def test_the_cpu_clock_does_not_count_waiting(tmp_path):
    waits = []

    def wait(*_):
        waits.append(0.05)
        time.sleep(waits[-1])

    config = tiny(hands=None, minutes=0.005, clock="cpu", keep_count=2, hands_per_round=32)
    progress = train(tmp_path, config, wait).progress
    assert progress.cpu_seconds >= 0.3
    assert progress.seconds - progress.cpu_seconds > 0.9 * sum(waits[:-1])
    halfway, end = progress.snapshots
    assert 0.15 <= halfway.cpu_seconds < end.cpu_seconds == progress.cpu_seconds


COMPILES_LATE = """
import time

import numba
from numba.extending import overload

from euchre_training import Algorithm


def slow_to_compile(): ...


@overload(slow_to_compile)
def _():
    end = time.process_time() + 0.3
    while time.process_time() < end:
        pass
    return lambda: None


class Late(Algorithm):
    def collect(self, self_play): ...

    def learn(self, chunks):
        if self.learner.fraction_done:
            numba.njit(lambda: slow_to_compile())()
"""


def test_no_clock_counts_code_that_is_compiled_late_in_a_run(tmp_path):
    readings = []

    def read_clocks(_, progress):
        counted = (progress.seconds, progress.cpu_seconds)
        readings.append(np.subtract((time.monotonic(), time.process_time()), counted))

    (tmp_path / "late.py").write_text(COMPILES_LATE)
    train(tmp_path / "run", tiny(algorithm=f"{tmp_path}/late.py:Late", report_hands=2), read_clocks)
    first_round, second_round = readings
    assert min(second_round - first_round) > 0.29


def test_a_slow_progress_match_does_not_follow_every_round(tmp_path, monkeypatch):
    def take_a_second(*_):
        clock.rounds += 1

    def now():
        return clock.rounds + 100 * len(reports(tmp_path))

    clock = SimpleNamespace(rounds=0, monotonic=now, process_time=time.process_time)
    monkeypatch.setattr("euchre_training.runs.stopwatch.time", clock)
    train(tmp_path, tiny(hands=8 * 8, hands_per_round=8, report_seconds=3), take_a_second)
    assert [report["rounds"] for report in reports(tmp_path)] == [4, 7, 8]


def test_toml_as_windows_saves_it_and_options_on_top(tmp_path):
    lines = ["minutes = 9", "width = 8", "report_hands = 2", "[rules]", "target_score = 5"]
    (tmp_path / "run.toml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    options = "--hands=64", "--rule=defend_alone=true", "--json"
    ended = run("train", "--out", tmp_path / "run", "--config", tmp_path / "run.toml", *options)
    config = TrainConfig.of(json.loads(ended.stdout)["config"])
    assert (config.minutes, config.width, config.guest) == (None, 8, "heuristic")
    assert config.rules == Rules(target_score=5, defend_alone=True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"widht": 8}, "widht"),
        ({"minutes": 0}, "minutes"),
        ({"rules": {"joker": 1}}, "joker"),
        ({"network": nn.Linear}, "network: .*Put Linear in a file.*'PATH.py:Linear'"),
        ({"network": nn.ReLU()}, "network: .*Put ReLU in a file"),
        ({"reward": tiny}, "reward: .*Put tiny in a file"),
        ({"algorithm": Bot}, "algorithm: .*Put Bot in a file"),
        ({"init": Bot("club")}, "init: an agent is given by its spec or path"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(EuchreError, match=cause):
        TrainConfig(**settings)


def test_tuning_repairs_a_bad_threshold():
    shipped = load_parameters()
    start = shipped | {"order.dealer": 330}
    result = tune(start, hands=2000, sweeps=1)
    assert result.parameters["order.dealer"] < 330
    tuned = Bot("heuristic", result.parameters)
    untuned = Bot("heuristic", start)
    assert evaluate(tuned, untuned, hands=100_000, seed=0).points_per_hand_ci[0] > 0
    assert [steps.name for steps in result.steps] == list(shipped)
