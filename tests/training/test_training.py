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

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from euchre_agents import make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.style import load_parameters
from euchre_env import EuchreError, Rules
from euchre_env.records import read_record
from euchre_evaluation import evaluate, table_stats
from euchre_training import TrainConfig, exploit, resume, train, tune
from euchre_training.run_folder import RunFolder
from tests.helpers import EUCHRE, FIXTURES, ROOT, TINY, euchre

KILLS = int(os.environ.get("TRAINING_KILLS", 3))
SETTINGS = [f"--set={name}={value}" for name, value in (TINY | {"report_seconds": 0.001}).items()]


def tiny(**settings):
    return TrainConfig.of(TINY | {"hands": 256} | settings)


def reports(folder):
    path = folder / "metrics.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def assert_no_gap_or_repeat(folder):
    lines = reports(folder)
    assert [line["first_round"] for line in lines] == [1] + [
        line["rounds"] + 1 for line in lines[:-1]
    ]
    events = EventAccumulator(str(folder), {"scalars": 0}).Reload().Scalars("action_loss")
    assert [event.step for event in events] == [line["hands"] for line in lines]


def start_training(folder, *arguments):
    """Returns once the run has saved something new."""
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
    assert evaluate(tmp_path / "run", "random-cards", hands=6000).points_per_hand_ci[0] > 0.2
    figures = {"action_loss", "value_loss", "entropy", "call_rate", "alone_rate", "points_per_hand"}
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


def test_a_network_as_init_brings_its_weights(tmp_path):
    assert train(tmp_path, tiny(init="champion", learning_rate=1e-6)).config.width == 256
    assert abs(evaluate(tmp_path, "champion", hands=1000).points_per_hand) < 0.02


def test_the_example_network_and_reward(tmp_path):
    network = f"{ROOT}/examples/custom_network.py:Residual"
    train(tmp_path / "residual", tiny(network=network))
    assert type(make(tmp_path / "residual").network.module).__name__ == "Residual"

    def euchred(reward):
        config = tiny(hands=8000, init="champion", learning_rate=5e-4, reward=reward)
        folder = train(tmp_path / reward[-5:], config).folder
        return table_stats(folder, 200).figures["euchred"]

    assert euchred(f"{ROOT}/examples/custom_reward.py:timid").ci[1] < euchred("points").ci[0]


def test_a_run_is_never_overwritten_or_shared(tmp_path):
    train(tmp_path, tiny())
    with pytest.raises(EuchreError, match="not empty"):
        train(tmp_path, tiny())
    with RunFolder(tmp_path), pytest.raises(EuchreError, match="another run"):
        resume(tmp_path)
    with pytest.raises(EuchreError, match="keeps its width"):
        resume(tmp_path, width=99)
    assert resume(tmp_path, hands=512).progress.hands == 512


def test_killed_runs_resume_with_whole_logs(tmp_path):
    """With a save after every round, most kills land in one. TRAINING_KILLS sets how many."""
    chance = random.Random(0)
    for kill in range(KILLS):
        process = start_training(tmp_path, *(["--resume"] if kill else ["--minutes=60", *SETTINGS]))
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
        "calls = []\n"
        "def reward(outcome):\n"
        "    calls.append(1)\n"
        "    return outcome.points[:, 0] * (float('nan') if len(calls) > 6 else 1)\n"
    )
    config = tiny(hands=10_000, reward=f"{tmp_path}/sour.py:reward", report_seconds=0.0001)
    with pytest.raises(EuchreError, match="finite"):
        train(tmp_path / "run", config)
    assert len(reports(tmp_path / "run")) == 2
    assert make(tmp_path / "run").fingerprint


def test_a_full_disk_leaves_the_last_save_whole(tmp_path, monkeypatch):
    before, write = make(train(tmp_path, tiny()).folder).fingerprint, Path.write_bytes

    def half_then_full(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", half_then_full)
        with pytest.raises(EuchreError, match="No space left"):
            resume(tmp_path, hands=512)
    assert make(tmp_path).fingerprint == before
    assert resume(tmp_path, hands=512).finished


def test_two_ranks_train_and_resume(tmp_path):
    def torchrun(*arguments):
        launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        command = [*launcher, "-m", "euchre_app", "train", "--out", tmp_path, "--json", *arguments]
        loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
        run = subprocess.run(
            command, capture_output=True, text=True, timeout=200, env=os.environ | loopback
        )
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)

    assert torchrun("--hands=1024", *SETTINGS)["rounds"] == 4  # 128 hands at each rank
    assert torchrun("--hands=1536", "--resume")["rounds"] == 6
    assert_no_gap_or_repeat(tmp_path)


def test_toml_as_windows_saves_it_and_options_on_top(tmp_path):
    lines = ["minutes = 9", "width = 8", "report_hands = 2", "[rules]", "target_score = 5"]
    (tmp_path / "run.toml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert TrainConfig.from_toml(tmp_path / "run.toml").rules == Rules(target_score=5)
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


def test_exploit_finds_the_holes_in_the_novice():
    assert exploit("novice", hands=2048, eval_hands=4000, threads=1).points_per_hand_ci[0] > 0.1


def test_tuning_repairs_a_bad_threshold():
    shipped = load_parameters()
    start = shipped | {"order.dealer": 330}
    result = tune(start, hands=6000, sweeps=1)
    assert result.parameters["order.dealer"] < 330
    tuned, untuned = Bot("heuristic", result.parameters), Bot("heuristic", start)
    assert evaluate(tuned, untuned, hands=100_000).points_per_hand_ci[0] > 0
    assert [steps.name for steps in result.steps] == list(shipped)


def test_released_formats_still_open(tmp_path):
    agent = make(FIXTURES / "run" / "agent.safetensors")
    assert evaluate(agent, "heuristic", hands=2000).points_per_hand == pytest.approx(
        -0.376, abs=0.005
    )
    shutil.copytree(FIXTURES / "run", tmp_path / "run")
    before = reports(tmp_path / "run")
    assert resume(tmp_path / "run", hands=before[-1]["hands"] + 128).finished
    assert reports(tmp_path / "run")[: len(before)] == before
    assert_no_gap_or_repeat(tmp_path / "run")
    assert read_record(FIXTURES / "game.egn").final_score == [8, 11]
