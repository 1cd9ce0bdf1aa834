"""Whole training runs: that they learn, repeat, survive failures and resume."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file

from euchre_agents import make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_agents.specs import weights_path
from euchre_env import EuchreError, Rules
from euchre_env.records import read_record
from euchre_evaluation import evaluate, table_stats
from euchre_training import TrainConfig, loop, resume, train, tune
from tests.helpers import EUCHRE, FIXTURES, ROOT, TINY, euchre
from tests.training.runs import TINY_OPTIONS, assert_no_gap_or_repeat, reports, tensorboard_steps

KILLS = int(os.environ.get("TRAINING_KILLS", 3))


def tiny(**settings):
    return TrainConfig.of(TINY | {"hands": 256} | settings)


def start_training(folder, *arguments):
    """Start `euchre train`, and return its process once it has saved two new reports."""
    before = len(reports(folder))
    process = subprocess.Popen(
        [*EUCHRE, "train", "--out", folder, *arguments], stderr=subprocess.DEVNULL
    )
    deadline = time.monotonic() + 200
    while len(reports(folder)) < before + 2:
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return process


def test_a_short_run_learns(tmp_path):
    config = tiny(hands=24_000, width=64, depth=2, hands_per_round=512, batch_size=256)
    train(tmp_path / "run", config)
    match = evaluate(tmp_path / "run", "random-cards", hands=6000, seed=0)
    assert match.points_per_hand_ci[0] > 0.2
    figures = {
        "action_loss",
        "value_loss",
        "bid_loss",
        "call_rate",
        "alone_rate",
        "points_per_hand",
    }
    assert figures <= set(reports(tmp_path / "run")[-1])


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


def test_the_defaults_keep_the_strength_of_a_network_given_as_init(tmp_path):
    train(tmp_path, TrainConfig(init="champion", hands=20_000, report_hands=2))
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


def test_the_teacher_never_comes_back(tmp_path):
    (tmp_path / "teacher.py").write_text(
        "def bot(view):\n"
        f"    with open({str(tmp_path / 'asked')!r}, 'a') as log: log.write('.')\n"
        "    return view.legal[0]\n"
    )
    train(tmp_path / "run", tiny(init=f"{tmp_path}/teacher.py:bot", hands=64, hands_per_round=8))
    asked = (tmp_path / "asked").read_text()
    assert resume(tmp_path / "run", hands=256).finished
    assert (tmp_path / "asked").read_text() == asked != ""


def test_threads_change_no_weight(tmp_path):
    def weights(threads):
        config = tiny(threads=threads, hands=2048, hands_per_round=1024)
        return make(train(tmp_path / str(threads), config).folder).fingerprint

    assert weights(threads=1) == weights(threads=2)


def test_a_users_network_can_ask_for_segments_and_features_and_rank(tmp_path):
    network = f"{ROOT}/examples/custom_network.py:ByFeatures"
    train(tmp_path, tiny(network=network, hands=8000, hands_per_round=512, batch_size=256))
    assert reports(tmp_path)[-1]["action_loss"] != reports(tmp_path)[-1]["points_loss"]
    assert evaluate(tmp_path, "random-cards", hands=4000, seed=0).points_per_hand_ci[0] > 0.2


def test_the_example_network_and_reward(tmp_path):
    network = f"{ROOT}/examples/custom_network.py:Residual"
    train(tmp_path / "residual", tiny(network=network))
    assert type(make(tmp_path / "residual").model.module).__name__ == "Residual"

    def euchred(reward):
        config = TrainConfig(
            hands=3000,
            report_hands=2,
            init="champion-v1",
            learning_rate=2e-3,
            batch_size=256,
            hands_per_round=512,
            reward=reward,
        )
        folder = train(tmp_path / reward[-5:], config).folder
        return table_stats(folder, 200, seed=0).figures["euchred"]

    assert euchred(f"{ROOT}/examples/custom_reward.py:timid").ci[1] < euchred("points").ci[0]


def test_a_resumed_run_can_give_the_co_player_more_seats(tmp_path):
    alone = train(tmp_path, tiny(hands=512, guest_partner_share=0, guest_opponents_share=0))
    before = alone.progress.decisions
    after = resume(tmp_path, hands=1024, guest_opponents_share=1).progress.decisions
    assert 0.3 < (after - before) / before < 0.7  # The network now has two seats of the four.


def test_killed_runs_resume_with_whole_logs(tmp_path):
    """With a save after every round, most kills land in one. TRAINING_KILLS sets how many."""
    chance = random.Random(0)
    for kill in range(KILLS):
        options = ["--resume"] if kill else ["--minutes=60", *TINY_OPTIONS]
        process = start_training(tmp_path, *options)
        time.sleep(chance.random() * 0.2)
        process.kill()
        process.wait()
        assert make(tmp_path).fingerprint
    process = start_training(tmp_path, "--resume")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert_no_gap_or_repeat(tmp_path)
    assert not list(tmp_path.glob("*.partial"))


def test_a_nan_stops_the_run_and_keeps_the_last_good_save(tmp_path):
    (tmp_path / "sour.py").write_text(
        "from pathlib import Path\n"
        "def reward(outcome):\n"
        "    is_sour = Path(__file__).with_name('now').exists()\n"
        "    return outcome.points[:, 0] * (float('nan') if is_sour else 1)\n"
    )
    config = tiny(hands=10_000, reward=f"{tmp_path}/sour.py:reward", report_seconds=0.0001)
    with pytest.raises(EuchreError, match="finite"):
        # The second round has been collected by the end of the first, so the third is spoiled.
        train(tmp_path / "run", config, lambda *_: (tmp_path / "now").touch())
    assert len(reports(tmp_path / "run")) == 2
    assert make(tmp_path / "run").fingerprint


def test_a_slow_progress_match_does_not_follow_every_round(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, process_time=time.process_time)
    clock.monotonic = lambda: clock.now

    def slow_match(*_):
        clock.now += 100
        return {}

    def take_a_second(*_):
        clock.now += 1

    monkeypatch.setattr(loop, "time", clock)
    monkeypatch.setattr(loop.TrainingLoop, "_progress_match", slow_match)
    train(tmp_path, tiny(hands=128 * 8, report_seconds=3), take_a_second)
    assert [report["rounds"] for report in reports(tmp_path)] == [4, 7, 8]


def test_a_full_disk_leaves_the_last_save_whole(tmp_path, monkeypatch):
    before = make(train(tmp_path, tiny()).folder).fingerprint
    write = Path.write_bytes

    def half_then_full(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", half_then_full)
        with pytest.raises(EuchreError, match="No space left"):
            resume(tmp_path, hands=512)
    assert make(tmp_path).fingerprint == before
    assert resume(tmp_path, hands=512).finished


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_resumed_run_keeps_no_file_mapped(tmp_path):
    """Windows would refuse to replace it."""
    maps = []
    train(tmp_path, tiny())
    resume(tmp_path, lambda *_: maps.append(Path("/proc/self/maps").read_text()), hands=384)
    assert str(tmp_path) not in maps[0]


def test_toml_as_windows_saves_it_and_options_on_top(tmp_path):
    lines = ["minutes = 9", "width = 8", "report_hands = 2", "[rules]", "target_score = 5"]
    (tmp_path / "run.toml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    options = "--hands=64", "--rule=defend_alone=true", "--json"
    run = euchre("train", "--out", tmp_path / "run", "--config", tmp_path / "run.toml", *options)
    config = TrainConfig.of(json.loads(run.stdout)["config"])
    assert (config.minutes, config.width) == (None, 8)
    assert config.rules == Rules(target_score=5, defend_alone=True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"widht": 8}, "widht"), ({"minutes": 0}, "minutes"), ({"rules": {"joker": 1}}, "joker")],
)
def test_bad_settings(settings, cause):
    with pytest.raises(EuchreError, match=cause):
        TrainConfig.of(settings)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_takes_its_course_once_the_run_is_saved(tmp_path, number):
    def stop(*_):
        raise KeyboardInterrupt

    before = signal.signal(number, stop)
    try:
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, tiny(hands=10_000), lambda *_: signal.raise_signal(number))
    finally:
        signal.signal(number, before)
    assert [line["hands"] for line in reports(tmp_path)] == [256]


def test_the_event_log_only_grows(tmp_path):
    """A running TensorBoard keeps reading through the handle that it has."""
    handles = []
    sizes = []

    def read_on(*_):
        if not handles:
            handles.extend(path.open("rb") for path in tmp_path.glob("events*"))
        sizes.append(len(handles[0].read()))

    train(tmp_path, tiny(hands=512, report_seconds=1e-6), read_on)
    handles[0].close()
    assert len(sizes) == 4
    assert all(sizes)


def test_tuning_repairs_a_bad_threshold():
    shipped = load_parameters()
    start = shipped | {"order.dealer": 330}
    result = tune(start, hands=6000, sweeps=1)
    assert result.parameters["order.dealer"] < 330
    tuned = Bot("heuristic", result.parameters)
    untuned = Bot("heuristic", start)
    assert evaluate(tuned, untuned, hands=100_000, seed=0).points_per_hand_ci[0] > 0
    assert [steps.name for steps in result.steps] == list(shipped)


@pytest.mark.parametrize(
    ("name", "strength"), [("run", -0.376), ("run-2", -0.083), ("run-3", -1.12)]
)
def test_released_runs_still_open_and_resume(tmp_path, name, strength):
    def rating(folder):
        return evaluate(folder, "heuristic", hands=2000, seed=0).points_per_hand

    assert rating(FIXTURES / name / "agent.safetensors") == pytest.approx(strength, abs=0.005)
    run = shutil.copytree(FIXTURES / name, tmp_path / "run")
    before = reports(run)
    result = resume(run, hands=2 * before[-1]["hands"])
    assert (result.finished, result.progress.warmed_up) == (True, True)
    assert reports(run)[: len(before)] == before
    assert rating(run) > strength - 0.05
    assert set(tensorboard_steps(run)) == {line["hands"] for line in reports(run)}


def test_released_records_still_open():
    assert read_record(FIXTURES / "game.egn").final_score == [8, 11]
