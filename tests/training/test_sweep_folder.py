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
from euchre_training.sweeps.settings import SharedSettings
from tests.helpers import FIXTURES, TINY
from tests.training.test_experiments import USER_ALGORITHM

OUT = Path("sweep")


class StartedError(Exception):
    """The sweep has passed its checks, and is starting a run."""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start_sweep(monkeypatch):
    """Give a function that runs a sweep up to its first run, which may leave a saved state.

    The function returns the configs of the variants.
    """

    def start(variants, shared, saves=True):
        def finish_all(jobs_to_run, *_):
            if saves:
                jobs_to_run[0].folder.mkdir(parents=True, exist_ok=True)
                (jobs_to_run[0].folder / STATE_FILE).touch()
            raise StartedError([job.config for job in jobs_to_run if job.config.seed == 0])

        monkeypatch.setattr("euchre_training.sweeps.sweep.finish_all", finish_all)
        with pytest.raises(StartedError) as started:
            sweep(OUT, variants, shared)
        return started.value.args[0]

    return start


@pytest.mark.parametrize(
    ("variants", "shared", "keep_every", "keep_count"),
    [
        ({}, {}, None, 5),
        ({"minutes": [1, 2]}, {"keep_count": 8}, None, 8),
        ({}, {"minutes": 1, "keep_every": 300}, 300, None),
        ({}, {"minutes": 1, "hands": 1000}, 200, None),
        ({}, {"hands": 1000, "keep_count": 2}, 500, None),
        ({"hands": [1000]}, {}, 250_000, None),
    ],
)
def test_points_lie_at_equal_cpu_time_if_nothing_else_limits_the_runs(
    variants, shared, keep_every, keep_count, start_sweep
):
    for config in start_sweep(variants, shared):
        assert config.clock == "cpu"
        assert (config.keep_every, config.keep_count) == (keep_every, keep_count)


def test_each_algorithm_gets_its_own_defaults_and_the_shared_settings_that_it_has(start_sweep):
    Path("mine.py").write_text(USER_ALGORITHM)
    variants = {"algorithm": ["rollouts", "PPO", "mine.py:Mine"]}
    rollouts, ppo, mine = start_sweep(variants, {"clip": "0.1", "tie_share": "1"})
    assert (rollouts.tie_share, ppo.clip) == (1, 0.1)
    assert ppo.init_share is None
    assert mine.algorithm_settings == {"reuse": 7, "mentor": "club"}

    start_sweep(variants, {"clip": 0.1, "tie_share": 1, "epochs": ppo.epochs})
    start_sweep({"algorithm": ["ppo"]}, {"clip": 0.1})
    with pytest.raises(EuchreError, match="has tie_share=1, not"):
        start_sweep(variants, {"clip": 0.1})
    with pytest.raises(EuchreError, match="has algorithm=rollouts, not ppo"):
        start_sweep({}, {"algorithm": "ppo", "clip": 0.1})


@pytest.mark.parametrize(
    ("shared", "file"),
    [
        ({"algorithm": "mine.py:Mine"}, "mine.py"),
        ({"algorithm": "mine.py:Mine", "mentor": "net.safetensors"}, "net.safetensors"),
        ({"algorithm": "clone", "teacher": "net.safetensors"}, "net.safetensors"),
        ({"algorithm": "ppo", "reference": "net.safetensors@0.2"}, "net.safetensors"),
    ],
)
def test_the_files_of_an_algorithm_are_inputs(shared, file, start_sweep):
    Path("mine.py").write_text(USER_ALGORITHM)
    shutil.copy(FIXTURES / "run" / "agent.safetensors", "net.safetensors")
    start_sweep({}, shared)
    Path("mine.py").write_text(USER_ALGORITHM + "# changed")
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", "net.safetensors")
    with pytest.raises(EuchreError, match=f"{file} has changed"):
        start_sweep({}, shared)


@pytest.mark.parametrize("shared", [{}, {"init_share": 0.4, "reuse": 1.5}])
def test_a_stored_sweep_in_minutes_keeps_its_clock_and_its_defaults(shared, start_sweep):
    OUT.mkdir()
    shutil.copy(FIXTURES / "sweep-minutes.json", OUT / "sweep.json")
    for _ in range(2):
        (config,) = start_sweep({}, shared)
        assert (config.clock, config.keep_every, config.keep_count) == ("wall", 250_000, None)
        assert (config.init_share, config.reuse) == (0.4, 1.5)
    with pytest.raises(EuchreError, match=r"has init_share=0\.4, not 0\.3"):
        start_sweep({}, {"init_share": 0.3})

    Path("mine.py").write_text(USER_ALGORITHM)
    (mine,) = start_sweep({"algorithm": ["mine.py:Mine"]}, {})
    assert (mine.init_share, mine.reuse) == (None, 7)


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
    shared = SharedSettings.of({"reward": "reward.py:reward"})
    (variant,) = plan_variants(OUT, shared, [{}], range(2))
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
