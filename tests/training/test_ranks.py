"""Training on several processes under torchrun, and going on after torchrun restarts them."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from torch.distributed import TCPStore

from euchre_env import EuchreError
from euchre_training import TrainConfig, train
from euchre_training.runs.ranks import Ranks, _agree_on_new_prefix
from tests.helpers import FIXTURES, TINY
from tests.training.runs import ALGORITHMS, TINY_OPTIONS, assert_no_gap_or_repeat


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


def printed_by(script, *options):
    """Run a script under torchrun. It prints to a file, as some versions of Gloo log to stdout."""
    printed = script.with_suffix(".txt")
    redirect = f"import sys; sys.stdout = open({str(printed)!r}, 'a', buffering=1)"
    script.write_text(redirect + script.read_text())
    torchrun(*options, script)
    return printed.read_text()


def test_two_ranks_keep_the_same_weights_under_every_algorithm(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import torch
from euchre_training import Learner, TrainConfig, train

def finish_round(learner, finish=Learner.finish_round):
    weights = [*learner.network.parameters(), *learner._modules.parameters()]
    first, second = learner.gather(torch.nn.utils.parameters_to_vector(weights).detach())
    assert torch.equal(first, second)
    return finish(learner)

Learner.finish_round = finish_round
for number, algorithm in enumerate({ALGORITHMS}):
    config = TrainConfig(algorithm=algorithm, hands=768, **{TINY})
    result = train({str(tmp_path)!r} + f"/{{number}}", config)
    if result.leader:
        print(result.progress.rounds, "loss" in result.progress.reports[-1])
""")
    assert printed_by(script) == "3 True\n" * len(ALGORITHMS)


def test_two_ranks_train_and_resume(tmp_path):
    def rounds(*arguments):
        printed = torchrun("-m", "euchre_app", "train", "--out", tmp_path, "--json", *arguments)
        return json.loads(printed)["rounds"]

    assert rounds("--hands=1024", *TINY_OPTIONS) == 4  # Each rank plays 128 hands a round.
    assert rounds("--hands=1536", "--resume") == 6
    assert_no_gap_or_repeat(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the names of threads in /proc")
@pytest.mark.skipif(torch.__version__ < "2.13", reason="older versions may not name Gloo's threads")
def test_no_thread_of_the_ranks_outlives_a_run(tmp_path):
    """One that is still at work when Python shuts down aborts the process."""
    script = tmp_path / "script.py"
    script.write_text(f"""
from pathlib import Path
from euchre_training import TrainConfig, train

def gloo_runs():
    return any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm"))

during = []
config = TrainConfig(hands=256, **{TINY})
train({str(tmp_path / "run")!r}, config, lambda *_: during.append(gloo_runs()))
assert not gloo_runs()
if during:
    print(during)
""")
    assert printed_by(script) == "[True]\n"


def test_only_the_leader_reads_the_files_of_init_and_co_players(tmp_path, monkeypatch):
    """Another rank, on a machine without them, is sent what the leader read."""
    weights = shutil.copy(FIXTURES / "run-2" / "agent.safetensors", tmp_path)
    config = TrainConfig(init=weights, guest=weights, hands=8, report_hands=2, threads=1)
    from_leader = Ranks.from_leader
    sent = []

    def send(ranks, work):
        result = from_leader(ranks, work)
        sent.append(pickle.dumps(result))
        return result

    monkeypatch.setattr(Ranks, "from_leader", send)
    train(tmp_path / "leader", config)
    Path(weights).unlink()
    monkeypatch.setattr(Ranks, "from_leader", lambda *_: pickle.loads(sent.pop(0)))
    monkeypatch.setattr(Ranks, "is_leader", False)
    assert train(tmp_path / "elsewhere", config).finished
    assert not (tmp_path / "elsewhere").exists()


def test_two_ranks_go_on_after_a_restart(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import os
from euchre_training import TrainConfig, train

def crash_once(_, progress):
    print(progress.rounds, flush=True)
    if progress.rounds == 2 and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
        os._exit(1)

train({str(tmp_path / "run")!r}, TrainConfig(hands=1024, report_seconds=1e-6, **{TINY}), crash_once)
""")
    assert printed_by(script, "--max-restarts=1").split() == ["1", "2", "3", "4"]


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
