"""A sweep's folder: its lock, the files that its settings name, and stopping its runs."""

import shutil
import subprocess
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env._support.locks import locked_folder
from euchre_training import TrainConfig, sweep
from euchre_training.runs.files import STATE_FILE
from euchre_training.sweeps import folder, jobs
from euchre_training.sweeps.plan import plan_variants
from tests.helpers import FIXTURES, TINY

OUT = Path("sweep")


class StartedError(Exception):
    """The sweep has passed its checks, and is starting a run."""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start_sweep(monkeypatch):
    """Give a function that runs a sweep up to its first run, which may leave a saved state."""

    def start(variants, shared, saves=True):
        def start_run(job):
            if saves:
                job.folder.mkdir(parents=True, exist_ok=True)
                (job.folder / STATE_FILE).touch()
            raise StartedError

        monkeypatch.setattr(jobs, "_JobProcess", start_run)
        with pytest.raises(StartedError):
            sweep(OUT, variants, TrainConfig.of(shared))

    return start


@pytest.mark.parametrize("is_varied", [False, True], ids=["shared", "varied"])
@pytest.mark.parametrize(
    ("setting", "value", "file"),
    [
        ("init", "start.safetensors", "start.safetensors"),
        ("init", "base", "base/agent.safetensors"),
        ("guest", {"club": 1, "heuristic:mine.json": 2}, "mine.json"),
        ("guest", "bot.py:bot", "bot.py"),
        ("guest", "exec:python 'my bot.py'", "my bot.py"),
        ("guest", "exec:euchre serve base", "base/agent.safetensors"),
        ("network", "net.py:Net", "net.py"),
        ("reward", "my_package.rewards:reward", "my_package/rewards.py"),
    ],
)
def test_a_changed_file_stops_the_sweep_and_is_named(setting, value, file, is_varied, start_sweep):
    variants = {setting: [value]} if is_varied else {"width": [16]}
    shared = {} if is_varied else {setting: value}
    path = Path(file)
    path.parent.mkdir(exist_ok=True)
    path.write_text("first")
    start_sweep(variants, shared)
    manifest = (OUT / "sweep.json").read_bytes()

    path.write_text("second")
    for asked in (variants, variants | {"depth": [2]}):
        with pytest.raises(EuchreError, match=f"{path.name} has changed"):
            start_sweep(asked, shared)
    assert (OUT / "sweep.json").read_bytes() == manifest

    path.write_text("first")
    start_sweep(variants, shared)


def test_a_file_may_be_corrected_until_a_run_has_used_it(start_sweep):
    shared = {"reward": "reward.py:reward"}
    Path("reward.py").write_text("broken")
    start_sweep({}, shared, saves=False)
    Path("reward.py").write_text("corrected")
    start_sweep({}, shared)
    Path("reward.py").write_text("changed")
    with pytest.raises(EuchreError, match="has changed"):
        start_sweep({}, shared)


def test_no_run_starts_on_a_file_that_changed_during_the_sweep():
    Path("reward.py").write_text("first")
    (variant,) = plan_variants(OUT, TrainConfig(reward="reward.py:reward"), {}, range(2))
    Path("reward.py").write_text("second")
    with pytest.raises(EuchreError, match=r"reward\.py changed while the sweep was running"):
        jobs.finish_all(variant.jobs, 1, None)


def test_a_stored_sweep_of_format_2_still_knows_its_files(start_sweep):
    (OUT / "defaults" / "seed-0").mkdir(parents=True)
    (OUT / "defaults" / "seed-0" / STATE_FILE).touch()
    shutil.copy(FIXTURES / "sweep-2.json", OUT / "sweep.json")
    shared = {"hands": 500, "init": "start.safetensors"}
    shutil.copy(FIXTURES / "run" / "agent.safetensors", "start.safetensors")
    with pytest.raises(EuchreError, match=r"start\.safetensors has changed"):
        start_sweep({}, shared)
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", "start.safetensors")
    start_sweep({}, shared)


def test_a_sweep_is_checked_under_its_lock(start_sweep, monkeypatch):
    with locked_folder(OUT), pytest.raises(EuchreError, match="another command is using"):
        start_sweep({}, {"hands": 600})

    def lock_after_another_sweep(path):
        shutil.copy(FIXTURES / "sweep.json", path)
        return locked_folder(path)

    monkeypatch.setattr(folder, "locked_folder", lock_after_another_sweep)
    with pytest.raises(EuchreError, match="has hands=500, not 600"):
        start_sweep({}, {"hands": 600})


def test_a_stopped_run_is_saved_without_signals_or_polling_its_metrics(monkeypatch):
    def stop_once_it_has_trained(fraction_done):
        if fraction_done > 0:
            raise KeyboardInterrupt

    def last_report_before_training(job):
        assert not job.folder.exists()
        return last_report(job)

    last_report = jobs.Job.last_report
    monkeypatch.setattr(jobs.Job, "last_report", last_report_before_training)
    # On Windows these end a process at once.
    for method in ("terminate", "kill", "send_signal"):
        monkeypatch.setattr(subprocess.Popen, method, None)
    config = TrainConfig.of(TINY | {"minutes": 2, "report_seconds": 1000})
    job = jobs.Job(Path("run"), config, {})
    with pytest.raises(KeyboardInterrupt):
        jobs.finish_all([job], 1, stop_once_it_has_trained)
    report = last_report(job)
    assert report["hands"] > 0
    assert report["seconds"] < 120
