"""Training on several processes under torchrun, and going on after torchrun restarts them."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from torch.distributed import TCPStore

from euchre_env import EuchreError
from euchre_training import TrainConfig, train
from euchre_training.runs.ranks import Ranks, _agree_on_new_prefix
from tests.helpers import FIXTURES, TINY
from tests.training.runs import ALGORITHMS, TINY_OPTIONS, assert_no_gap_or_repeat, reports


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


TWO_RANKS = """
import os
import sys
from pathlib import Path

import torch
from euchre_training import Learner, TrainConfig, resume, train


def finish_round(learner, finish=Learner.finish_round):
    first, second = learner.gather(learner.state_tensors())
    assert all(torch.equal(first[name], second[name]) for name in first)
    return finish(learner)


def gloo_runs():
    return any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm"))


def check_threads(*_):
    # Older versions of torch may not name Gloo's threads.
    assert gloo_runs() or sys.platform != "linux" or torch.__version__ < "2.13"


Learner.finish_round = finish_round
os.chdir(Path(__file__).with_name("rank-" + os.environ["RANK"]))
for number, algorithm in enumerate({algorithms}):
    files = dict(init="start.safetensors", guest="start.safetensors") if number == 0 else dict()
    config = TrainConfig(algorithm=algorithm, hands=512, **files, **{tiny})
    train(str(number), config, check_threads)
    assert not gloo_runs()
resume("0", hands=768)
"""


def test_two_ranks_keep_the_same_weights_with_no_shared_disk_and_leave_no_thread(tmp_path):
    """A thread that is still at work when Python shuts down aborts the process."""
    leader, other = tmp_path / "rank-0", tmp_path / "rank-1"
    leader.mkdir()
    other.mkdir()
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", leader / "start.safetensors")
    (tmp_path / "script.py").write_text(TWO_RANKS.format(algorithms=ALGORITHMS, tiny=TINY))
    torchrun(tmp_path / "script.py")

    assert not list(other.iterdir())
    last_reports = [reports(leader / str(number))[-1] for number in range(len(ALGORITHMS))]
    # Each rank plays 128 hands a round, and the first run was resumed for one more.
    assert [report["rounds"] for report in last_reports] == [3, 2, 2, 2]
    assert all("loss" in report for report in last_reports)


CRASHES_ONCE = """
import os

from euchre_training import Algorithm


class CrashesOnce(Algorithm):
    def collect(self, self_play): ...

    def learn(self, chunks):
        restarted = os.environ["TORCHELASTIC_RESTART_COUNT"] != "0"
        self.learner.gather(None)  # This waits for the leader's save of the last round.
        if self.learner.fraction_done == 0.5 and not restarted:
            os._exit(1)
        loss = sum(weight.sum() for weight in self.learner.network.parameters())
        self.learner.step(loss, restarted=restarted)
"""


def test_the_command_on_two_ranks_goes_on_after_a_restart(tmp_path):
    (tmp_path / "crash.py").write_text(CRASHES_ONCE)
    options = [f"--algorithm={tmp_path}/crash.py:CrashesOnce", "--hands=1024", *TINY_OPTIONS]
    command = ["-m", "euchre_app", "train", "--out", tmp_path / "run", "--json", *options]
    printed = torchrun("--max-restarts=1", *command)
    assert json.loads(printed)["rounds"] == 4
    assert [report["restarted"] for report in reports(tmp_path / "run")] == [0, 0, 1, 1]
    assert_no_gap_or_repeat(tmp_path / "run")


def test_each_group_of_ranks_agrees_on_keys_that_no_earlier_one_used():
    """Otherwise Gloo may find the address of a process from before the restart."""
    server = TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)

    def join(rank):
        return _agree_on_new_prefix(TCPStore("127.0.0.1", server.port), Ranks(rank, count=3))

    with ThreadPoolExecutor(3) as pool:
        first = set(pool.map(join, (2, 1, 0)))
        second = set(pool.map(join, (2, 1, 0)))
    assert len(first) == len(second) == 1
    assert first != second


@pytest.fixture
def launch(monkeypatch):
    """Gives a function that acts as a new torchrun of one process, which hosts a store."""
    stores = []

    def start():
        stores.append(TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False))
        variables = {
            "MASTER_ADDR": "127.0.0.1",
            "MASTER_PORT": str(stores[-1].port),
            "RANK": "0",
            "WORLD_SIZE": "1",
            "TORCHELASTIC_USE_AGENT_STORE": "True",
            "TORCHELASTIC_RUN_ID": "none",
            "TORCHELASTIC_RESTART_COUNT": "0",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return start


def test_a_restart_takes_only_the_run_that_its_own_launch_started(tmp_path, monkeypatch, launch):
    config = TrainConfig.of(TINY | {"hands": 128})

    def assert_refused(name):
        with pytest.raises(EuchreError, match="not empty"):
            train(tmp_path / name, config)

    train(tmp_path / "without-torchrun", config)
    launch()
    train(tmp_path / "earlier-launch", config)
    launch()
    seconds = train(tmp_path / "ours", config).progress.seconds
    assert_refused("ours")

    monkeypatch.setenv("TORCHELASTIC_RESTART_COUNT", "1")
    assert train(tmp_path / "ours", config).progress.seconds == seconds
    assert_refused("without-torchrun")
    assert_refused("earlier-launch")


def test_a_restart_before_the_first_save_starts_afresh(tmp_path, monkeypatch, launch):
    (tmp_path / ".lock").touch()
    (tmp_path / ".state.safetensors.1.partial").touch()
    launch()
    monkeypatch.setenv("TORCHELASTIC_RESTART_COUNT", "1")
    assert train(tmp_path, TrainConfig.of(TINY | {"hands": 128})).finished
