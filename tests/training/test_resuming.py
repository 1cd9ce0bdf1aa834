"""Runs that are stopped, killed or fail: what they have saved, and how they go on."""

import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from euchre_agents import make
from euchre_env import EuchreError
from euchre_evaluation import evaluate
from euchre_training import resume, train
from tests.app.commands import run
from tests.helpers import EUCHRE, FIXTURES, ROOT
from tests.training.runs import assert_no_gap_or_repeat, reports, tensorboard_steps, tiny

KILLS = int(os.environ.get("TRAINING_KILLS", 1))


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("finished"), tiny(report_seconds=1e-6)).folder


@pytest.fixture
def folder(finished_run, tmp_path):
    """A run of 256 hands that reports and saves after every round."""
    return shutil.copytree(finished_run, tmp_path / "run")


def start_resuming(folder):
    """Start `euchre train --resume`, and return its process once it has saved two new reports."""
    before = len(reports(folder))
    command = [*EUCHRE, "train", "--out", folder, "--resume", "--minutes=60"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + 200
    while len(reports(folder)) < before + 2:
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return process


def test_killed_runs_resume_with_whole_logs(folder):
    """With a save after every round, most kills land in one. TRAINING_KILLS sets how many."""
    chance = random.Random(0)
    for _ in range(KILLS):
        process = start_resuming(folder)
        time.sleep(chance.random() * 0.2)
        process.kill()
        process.wait()
        assert make(folder).fingerprint
    process = start_resuming(folder)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert_no_gap_or_repeat(folder)
    assert not list(folder.glob("*.partial"))


def test_a_resume_removes_what_is_newer_than_the_save(tmp_path):
    def die_before_a_save(_, progress):
        if progress.hands == 384:
            raise SystemExit

    train(tmp_path, tiny(hands=128, keep_count=1))
    with pytest.raises(SystemExit):
        resume(tmp_path, die_before_a_save, hands=512, keep_count=4)
    (tmp_path / "snapshots" / ".512.safetensors.1.partial").touch()
    (tmp_path / ".agent.safetensors.1.partial").touch()
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        metrics.write("a line that is cut off" * 100)

    # The rounds after a resume need not end where the lost ones did.
    result = resume(tmp_path, hands=200, keep_count=1)
    assert list(result.snapshots) == [128, 200]
    assert not list(tmp_path.rglob("*.partial"))
    assert len((tmp_path / "metrics.jsonl").read_text().splitlines()) == 2
    assert_no_gap_or_repeat(tmp_path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A working folder with a user's code and a network."""
    monkeypatch.chdir(tmp_path)
    for name in ("custom_network.py", "custom_reward.py", "dmc.py"):
        shutil.copy(ROOT / "examples" / name, name)
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", "other.safetensors")
    shutil.copy(FIXTURES / "tuned.json", "tuned.json")


def change(name):
    if name.endswith(".safetensors"):
        shutil.copy(FIXTURES / "run-3" / "agent.safetensors", name)
    else:
        Path(name).write_text(Path(name).read_text() + "\n")


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ({"algorithm": "clone", "teacher": "other.safetensors"}, "other.safetensors"),
        ({"guest": ["heuristic", "other.safetensors@0.2"]}, "other.safetensors"),
        ({"reward": "custom_reward.py:timid"}, "custom_reward.py"),
        ({"network": "custom_network.py:Residual"}, "custom_network.py"),
        ({"algorithm": "dmc.py:DeepMonteCarlo"}, "dmc.py"),
    ],
)
def test_a_changed_file_is_refused_by_name(settings, file):
    # The change comes before the last save, which must keep the hash of what was loaded.
    train("run", tiny(hands=8, **settings), next_guest=lambda _: change(file))
    state = Path("run/state.safetensors").read_bytes()
    with pytest.raises(EuchreError, match=f"{file} has changed.*--assume-unchanged"):
        resume("run", hands=16)
    assert Path("run/state.safetensors").read_bytes() == state


@pytest.mark.usefixtures("project")
def test_assume_unchanged_goes_on_with_a_changed_co_player_of_next_guest():
    train("run", tiny(hands=8), next_guest=lambda _: "other.safetensors")
    change("other.safetensors")
    with pytest.raises(EuchreError, match=r"other\.safetensors has changed"):
        resume("run")
    run("train", "--out=run", "--resume", "--hands=16", "--assume-unchanged")
    assert resume("run").progress.hands == 16  # It is needed once for each change.


@pytest.mark.usefixtures("project")
def test_the_opponent_of_the_progress_matches_is_checked_after_it_has_left_the_pool():
    train("run", tiny(hands=8, guest="tuned.json"), next_guest=lambda _: "club")
    change("tuned.json")
    with pytest.raises(EuchreError, match=r"tuned\.json has changed"):
        resume("run")
    Path("tuned.json").unlink()
    with pytest.raises(EuchreError, match=r"progress matches are against tuned\.json: cannot read"):
        resume("run")


def test_the_opponents_code_must_be_trusted_after_it_has_left_the_pool(tmp_path, monkeypatch):
    config = tiny(hands=8, report_hands=2, guest=f"{ROOT}/examples/rule_bot.py:bot")
    train(tmp_path, config, next_guest=lambda _: "club")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(EuchreError, match=r"needs the code .*rule_bot\.py"):
        resume(tmp_path)


def test_a_run_of_format_3_takes_the_first_co_player_of_its_resume_as_the_opponent(tmp_path):
    copy = shutil.copytree(FIXTURES / "run-3", tmp_path / "run")
    resume(copy, hands=2008, guest="club")
    assert resume(copy, hands=2016, guest="novice").progress.reports[-1]["opponent"] == "club"


@pytest.mark.usefixtures("project")
def test_a_fine_tuned_init_and_the_runs_own_agent_may_change():
    train("run", tiny(hands=8, init="other.safetensors"), next_guest=lambda _: "run")
    change("other.safetensors")
    assert resume("run", hands=16).finished


@pytest.mark.usefixtures("project")
def test_code_that_failed_in_the_first_round_may_be_corrected():
    code = Path("dmc.py").read_text()
    Path("dmc.py").write_text(code.replace("Trajectories.join", "Trajectories.jion"))
    with pytest.raises(AttributeError, match="jion"):
        train("run", tiny(hands=8, algorithm="dmc.py:DeepMonteCarlo"))
    Path("dmc.py").write_text(code)
    assert resume("run").finished


def test_the_teacher_never_comes_back(tmp_path):
    (tmp_path / "teacher.py").write_text(
        "def bot(view):\n"
        f"    with open({str(tmp_path / 'asked')!r}, 'a') as log: log.write('.')\n"
        "    return view.legal[0]\n"
    )
    train(tmp_path / "run", tiny(init=f"{tmp_path}/teacher.py:bot", hands=16, hands_per_round=8))
    asked = (tmp_path / "asked").read_text()
    assert resume(tmp_path / "run", hands=64).finished
    assert (tmp_path / "asked").read_text() == asked != ""


def test_a_resumed_run_can_give_the_co_player_more_seats(tmp_path):
    alone = train(tmp_path, tiny(hands=512, guest_partner_share=0, guest_opponents_share=0))
    before = alone.progress.decisions
    after = resume(tmp_path, hands=1024, guest_opponents_share=1).progress.decisions
    assert 0.3 < (after - before) / before < 0.7  # The network now has two seats of the four.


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


def test_a_full_disk_leaves_the_last_save_whole(folder, monkeypatch):
    before = make(folder).fingerprint
    write = Path.write_bytes

    def half_then_full(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", half_then_full)
        with pytest.raises(EuchreError, match="No space left"):
            resume(folder, hands=512)
    assert make(folder).fingerprint == before
    assert resume(folder, hands=512).finished


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_resumed_run_keeps_no_file_mapped(folder):
    """Windows would refuse to replace it."""
    maps = []
    resume(folder, lambda *_: maps.append(Path("/proc/self/maps").read_text()), hands=384)
    assert str(folder) not in maps[0]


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


@pytest.mark.parametrize("log", ["metrics.jsonl", "events*"])
def test_a_reader_that_holds_a_log_open_sees_it_grow(tmp_path, log):
    """Windows would refuse to replace the file."""
    handles = []
    sizes = []

    def read_on(*_):
        if not handles:
            handles.extend(path.open("rb") for path in tmp_path.glob(log))
        sizes.append(len(handles[0].read()))

    train(tmp_path, tiny(hands=32, hands_per_round=8, report_seconds=1e-6), read_on)
    handles[0].close()
    assert len(sizes) == 4
    assert all(sizes)


def test_a_reader_that_keeps_writers_out_of_the_metrics_does_not_end_training(folder, monkeypatch):
    """A spreadsheet does so on Windows."""
    open_path = Path.open

    def open_unless_held(path, *arguments, **options):
        if path.name == "metrics.jsonl":
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return open_path(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_held)
    resume(folder, lambda *_: monkeypatch.undo(), hands=512)
    assert [report["hands"] for report in reports(folder)] == [128, 256, 384, 512]


@pytest.mark.x86
@pytest.mark.parametrize(
    ("name", "strength"), [("run", -0.376), ("run-2", -0.083), ("run-3", -1.12), ("run-4", -0.6755)]
)
def test_stored_runs_still_open_and_resume(tmp_path, name, strength):
    def rating(folder):
        return evaluate(folder, "heuristic", hands=2000, seed=0).points_per_hand

    assert rating(FIXTURES / name / "agent.safetensors") == pytest.approx(strength, abs=0.005)
    copy = shutil.copytree(FIXTURES / name, tmp_path / "run")
    before = reports(copy)
    result = resume(copy, hands=before[-1]["hands"] + 500)
    assert (result.finished, result.progress.warmed_up) == (True, True)
    assert reports(copy)[: len(before)] == before
    assert reports(copy)[-1]["opponent"] == "heuristic"
    assert rating(copy) > strength - 0.05
    assert set(tensorboard_steps(copy)) == {line["hands"] for line in reports(copy)}
