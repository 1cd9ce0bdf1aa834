import errno
import json
import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from euchre_agents import PolicyAgent, make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.style import load_parameters
from euchre_env import EuchreError, Rules
from euchre_env.records import read_record
from euchre_evaluation import evaluate, table_stats
from euchre_training import TrainConfig, exploit, resume, train, tune
from euchre_training.runs.workers import Workers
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
    events = EventAccumulator(str(folder), {"scalars": 0}).Reload().Scalars("rounds")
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
    assert (
        evaluate(tmp_path / "run", "random-cards", hands=6000, seed=0).points_per_hand_ci[0] > 0.2
    )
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


@pytest.mark.parametrize("init", ["champion", " Champion", "champion:v1"])
def test_the_defaults_keep_the_strength_of_a_network_given_as_init(tmp_path, init):
    hands = 20_000 if init == "champion" else 64
    train(tmp_path, TrainConfig(init=init, hands=hands, report_hands=2))
    assert evaluate(tmp_path, init, hands=10_000, seed=0).points_per_hand > -0.025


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
    one, two = (
        train(tmp_path / str(n), tiny(threads=n, hands=2048, hands_per_round=1024)) for n in (1, 2)
    )
    assert make(one.folder).fingerprint == make(two.folder).fingerprint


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
            hands=8000,
            init="champion-v1",
            learning_rate=1e-3,
            batch_size=256,
            hands_per_round=512,
            reward=reward,
        )
        folder = train(tmp_path / reward[-5:], config).folder
        return table_stats(folder, 200, seed=0).figures["euchred"]

    assert euchred(f"{ROOT}/examples/custom_reward.py:timid").ci[1] < euchred("points").ci[0]


def test_a_resumed_run_can_give_the_guest_more_seats(tmp_path):
    alone = train(tmp_path, tiny(hands=512, guest_partner_share=0, guest_opponents_share=0))
    before = alone.progress.decisions
    after = resume(tmp_path, hands=1024, guest_opponents_share=1).progress.decisions
    assert 0.3 < (after - before) / before < 0.7  # the network has two seats of the four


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
        "    return outcome.points[:, 0] * (float('nan') if len(calls) > 7 else 1)\n"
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


def torchrun(*program):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    run = subprocess.run(
        [*launcher, *program],
        capture_output=True,
        text=True,
        timeout=200,
        env=os.environ | loopback,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_two_ranks_train_and_resume(tmp_path):
    def rounds(*arguments):
        printed = torchrun("-m", "euchre_app", "train", "--out", tmp_path, "--json", *arguments)
        return json.loads(printed)["rounds"]

    assert rounds("--hands=1024", *SETTINGS) == 4  # 128 hands at each rank
    assert rounds("--hands=1536", "--resume") == 6
    assert_no_gap_or_repeat(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the names of threads in /proc")
def test_no_thread_of_the_ranks_outlives_a_run(tmp_path):
    """One that is still at work when Python shuts down aborts the process."""
    script = tmp_path / "script.py"
    script.write_text(f"""
from pathlib import Path
from euchre_training import TrainConfig, train

def gloo_runs():
    return any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm"))

during, config = [], TrainConfig(hands=256, **{TINY})
train({str(tmp_path / "run")!r}, config, lambda *_: during.append(gloo_runs()))
assert not gloo_runs()
if during:
    print(during)
""")
    assert torchrun(script) == "[True]\n"


def test_only_the_leader_reads_the_files_of_init_and_guest(tmp_path, monkeypatch):
    """Another rank, on a machine without them, is sent what the leader read."""
    weights = shutil.copy(FIXTURES / "run-2" / "agent.safetensors", tmp_path)
    config = TrainConfig(init=weights, guest=weights, hands=8, report_hands=2, threads=1)
    from_leader, sent = Workers.from_leader, []

    def send(workers, work):
        sent.append(pickle.dumps(result := from_leader(workers, work)))
        return result

    monkeypatch.setattr(Workers, "from_leader", send)
    train(tmp_path / "leader", config)
    Path(weights).unlink()
    monkeypatch.setattr(Workers, "from_leader", lambda *_: pickle.loads(sent.pop(0)))
    monkeypatch.setattr(Workers, "leads", False)
    assert train(tmp_path / "elsewhere", config).finished
    assert not (tmp_path / "elsewhere").exists()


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


def test_exploit_learns_the_holes_in_the_novice():
    def wins(hands):
        size = {"hands": hands, "eval_hands": 4000, "search_hands": 0}
        return exploit("novice", **size, threads=1, seed=0).points_per_hand_ci

    assert wins(16)[1] < 0 < wins(50_000)[0]


def test_exploit_reports_the_search_where_that_proves_more():
    result = exploit("club", hands=16, eval_hands=2000, search_hands=400, seed=0)
    assert result.learned.points_per_hand_ci[1] < 0 < result.searched.points_per_hand_ci[0]
    assert result.points_per_hand_ci == result.searched.points_per_hand_ci


def test_exploit_takes_a_policy():
    agent = PolicyAgent(lambda _, masks: masks.argmax(1), name="lowest")
    result = exploit(agent, hands=64, eval_hands=20, seed=0)
    assert (result.agents["b"].name, result.hands) == ("lowest", 20)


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
    handles, sizes = [], []

    def read_on(*_):
        handles[:] = handles or [path.open("rb") for path in tmp_path.glob("events*")]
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
    tuned, untuned = Bot("heuristic", result.parameters), Bot("heuristic", start)
    assert evaluate(tuned, untuned, hands=100_000, seed=0).points_per_hand_ci[0] > 0
    assert [steps.name for steps in result.steps] == list(shipped)


@pytest.mark.parametrize(("name", "strength"), [("run", -0.376), ("run-2", -0.083)])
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
    steps = EventAccumulator(str(run), {"scalars": 0}).Reload().Scalars("rounds")
    assert {event.step for event in steps} == {line["hands"] for line in reports(run)}


def test_released_records_still_open():
    assert read_record(FIXTURES / "game.egn").final_score == [8, 11]


def test_ctrl_c_in_exploit_exits_as_interrupted(tmp_path):
    command = [*EUCHRE, "exploit", "novice", "--minutes=9", "--threads=1", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "metrics.jsonl").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert len(reports(tmp_path)) == 1
