"""A sweep's jobs here and on clusters: their results, their deaths, and stopping them."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from joblib import parallel_config

from euchre_agents import make
from euchre_env import EuchreError
from euchre_env._support.locks import locked_folder
from euchre_training import sweep
from euchre_training.sweeps.training import finish_runs
from euchre_training.sweeps.workers import Workers
from tests.app.commands import run
from tests.helpers import TINY, keep_ray_local
from tests.training.runs import assert_no_gap_or_repeat, reports
from tests.training.sweeps import begin, train_here

OUT = Path("sweep")
SHORT = TINY | {"algorithm": "watched.py:Watched", "hands": 512, "report_seconds": 1e-6}
ENDLESS = SHORT | {"hands": 10**9, "report_seconds": 1000}
RATINGS = {"seeds": 2, "points": 2, "rating_hands": 200, "seed": 5, "against": "bot.py:lowest"}

# It logs each round with its process and that one's parent. The third round of seed 0 waits for as
# long as there is a file `hold`.
WATCHED = """
import os, time
from euchre_training.algorithms.rollouts import Rollouts

class Watched(Rollouts):
    def learn(self, chunks):
        seed = self.learner.config.seed
        number = 1 + round(self.learner.fraction_done * self.learner.config.hands / 128)
        with open(f"rounds-{seed}", "a") as log:
            log.write(f"{number} {os.getpid()} {os.getppid()}\\n")
        while (seed, number) == (0, 3) and os.path.exists("hold"):
            time.sleep(0.02)
        super().learn(chunks)
"""
BOT = """
def lowest(view):
    return view.legal[0]
"""


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("watched.py").write_text(WATCHED)
    Path("bot.py").write_text(BOT)


@contextmanager
def dask_cluster(patch):
    import dask
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        patch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler_address)
        # This process has read its environment already.
        with dask.config.set({"scheduler-address": cluster.scheduler_address}):
            yield


@contextmanager
def ray_cluster(patch):
    keep_ray_local(patch, home=Path.cwd())
    from ray.cluster_utils import Cluster

    options = {"num_cpus": 2, "include_dashboard": False}
    cluster = Cluster(initialize_head=True, head_node_args=options)
    try:
        patch.setenv("RAY_ADDRESS", cluster.address)
        yield
    finally:
        cluster.shutdown()


@pytest.fixture(params=["dask", pytest.param("ray", marks=pytest.mark.heavy)])
def backend(request, tmp_path, tmp_path_factory, monkeypatch):
    """Start two workers, in another working folder than the test's, and give the engine's name."""
    start = {"dask": dask_cluster, "ray": ray_cluster}[request.param]
    monkeypatch.chdir(tmp_path_factory.mktemp("workers"))
    with start(monkeypatch):
        monkeypatch.chdir(tmp_path)
        yield request.param


def logged_rounds(seed=0):
    path = Path(f"rounds-{seed}")
    lines = path.read_text().splitlines() if path.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_training(folder):
    try:
        with locked_folder(folder):
            return False
    except EuchreError:
        return True


@contextmanager
def in_third_round(kill):
    """Call `kill(process, worker)` on seed 0, and check that only its third round is lost."""

    def wait_and_kill():
        try:
            wait_until(lambda: len(logged_rounds()) == 3)
            kill(*logged_rounds()[-1][1:])
        finally:
            Path("hold").unlink()

    Path("hold").touch()
    with ThreadPoolExecutor() as executor:
        killing = executor.submit(wait_and_kill)
        yield
        killing.result()
    assert [number for number, *_ in logged_rounds()] == [1, 2, 3, 3, 4]
    assert_no_gap_or_repeat(OUT / "defaults" / "seed-0")


def test_a_cluster_gives_the_local_results_and_survives_a_dead_worker(backend):
    def kill_worker(process, worker):
        assert worker != os.getpid()
        os.kill(worker, signal.SIGKILL)
        os.kill(process, signal.SIGKILL)

    settings = [f"--set={name}={value}" for name, value in SHORT.items() if name != "threads"]
    options = ["--seeds=2", "--set=keep_count=2", "--eval-hands=200", "--seed=5", *settings]
    # The opponent logs where it is loaded. Only this process's children have the variable.
    Path("bot.py").write_text(BOT + "import os\nopen('loaded', 'a').write(os.getenv('WHERE', 'w'))")
    with in_third_round(kill_worker), pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHERE", "-")
        run("sweep", "--out", OUT, "--against=bot.py:lowest", f"--backend={backend}", *options)
    (on_cluster,) = json.loads((OUT / "results.json").read_text())["variants"]
    assert "w" in Path("loaded").read_text()

    # A resumed run has lost its replay buffer, so only the other one has to equal a local run.
    (local,) = begin(Path("local"), {}, SHORT, points=2)
    train_here(local.runs[1:])
    assert make(local.runs[1].folder).fingerprint == make(on_cluster["runs"][1]).fingerprint
    (OUT / "ratings.json").unlink()
    (rated_here,) = json.loads(json.dumps(sweep(OUT, {}, SHORT, **RATINGS).to_dict()))["variants"]
    assert rated_here == on_cluster


def test_no_run_trains_on_in_a_cluster_after_its_sweep_is_killed(backend):
    script = f"""
from euchre_training import sweep
from euchre_training.sweeps import workers

workers.PATIENCE_SECONDS = 2
with workers.cluster({backend!r}):
    sweep("sweep", {{}}, {ENDLESS}, seeds=2)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            wait_until(lambda: (logged_rounds(0) and logged_rounds(1)) or process.poll())
        finally:
            process.kill()
    for seed in range(2):
        folder = OUT / "defaults" / f"seed-{seed}"
        wait_until(lambda: not is_training(folder))  # noqa: B023
        if backend == "dask":  # Ray itself kills the runs at once, before they can save.
            assert reports(folder)[-1]["rounds"] == len(logged_rounds(seed))


def test_a_cluster_that_joblib_would_not_use_is_refused():
    with parallel_config("multiprocessing"), pytest.raises(EuchreError, match="only one core"):
        sweep(OUT, {}, SHORT, threads=1)


def test_a_killed_run_goes_on_by_itself_and_heeds_assume_unchanged():
    (variant,) = begin(OUT, {}, SHORT, points=2)
    train_here(variant.runs[1:])

    def change_its_code_and_kill(process, _):
        Path("watched.py").write_text(WATCHED + "# changed")
        os.kill(process, signal.SIGKILL)

    with in_third_round(change_its_code_and_kill):
        sweep(OUT, {}, SHORT, assume_unchanged=True, **RATINGS)


def test_an_interrupted_sweep_returns_once_its_run_has_saved():
    def interrupt_once_it_trains(_):
        if logged_rounds():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(OUT, {}, ENDLESS, threads=1, progress=interrupt_once_it_trains)
    folder = OUT / "defaults" / "seed-0"
    assert not is_training(folder)
    assert reports(folder)[-1]["rounds"] == len(logged_rounds())
    assert not logged_rounds(seed=1)


def test_a_run_fails_by_name_on_a_file_that_changed_during_the_sweep():
    (variant,) = begin(OUT, {}, SHORT)
    Path("watched.py").write_text("changed")
    with pytest.raises(EuchreError, match=r"seed-0 ended with status 1: watched\.py has changed"):
        finish_runs(variant.runs, Workers(OUT, threads=1), False, lambda _: None)
