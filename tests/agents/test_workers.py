"""Users' agents run in processes of their own, and their networks and rewards are imported."""

import copy
import os
import pickle
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from euchre_agents import AgentError, make
from euchre_agents.external.loading import load_object
from euchre_env import EuchreError, Table, View, Views
from euchre_env._support import processes
from euchre_evaluation import evaluate
from tests.helpers import positions

VIEW = Table().view()
BOT = "def bot(view): return view.legal[strategy.CHOICE]"
LAYOUTS = {
    "at the top": ("strategy.py", f"import strategy\n{BOT}"),
    "late": (
        "strategy.py",
        "def bot(view):\n import strategy\n return view.legal[strategy.CHOICE]",
    ),
    "in a folder": ("parts/strategy.py", f"from parts import strategy\n{BOT}"),
}
posix_only = pytest.mark.skipif(not processes.CAN_FORK, reason="needs POSIX")


@pytest.fixture(autouse=True)
def _scratch_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    yield
    for name in ("strategy", "parts", "parts.strategy", "bot"):
        sys.modules.pop(name, None)


def write_version(folder, choice, layout=LAYOUTS["at the top"]):
    for name, text in ((layout[0], f"CHOICE = {choice}"), ("bot.py", layout[1])):
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (0, 0))  # Neither the time nor the size gives an edit away.


def write_bot(source):
    Path("bot.py").write_text(source)
    return "bot.py:bot"


def choice_of(agent):
    return VIEW.legal.index(agent(VIEW))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.returncode == 0 and not state.stdout.startswith("Z")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_versions_each_have_their_own_modules(layout):
    for choice in (0, 1):
        write_version(f"v{choice}", choice, LAYOUTS[layout])
    agents = [make("v0/bot.py:bot"), make("v1/bot.py:bot")]
    assert [choice_of(agent) for agent in agents * 2] == [0, 1, 0, 1]
    assert "strategy" not in sys.modules


@pytest.mark.parametrize("spec", ["bot.py:bot", "bot:bot"])
def test_an_edit_counts_at_once_and_code_has_no_fingerprint(spec):
    for choice in (0, 1, 0):
        write_version(".", choice)
        agent = make(spec)
        assert choice_of(agent) == choice
        assert agent.fingerprint is None


SPY = """
import gc, os, sys
import numpy as np
from euchre_env.core.state import STATE

class bot:
    name = "spy"
    fingerprint = "v7"
    batch_size = 5

    def __init__(self):
        self.seats = set()
        self.largest = 0

    def act(self, views):
        self.seats.update(view.seat for view in views)
        self.largest = max(self.largest, len(views))
        frame = sys._getframe()
        while frame := frame.f_back:
            assert not any(getattr(x, "dtype", None) is STATE for x in frame.f_locals.values())
        return views.observations()[1].argmax(1)

    def close(self):
        if self.seats:
            with open(f"{os.getpid()}.log", "w") as log:
                print(len(self.seats), self.largest, np.random.randint(2**31), file=log)
"""


def test_a_worker_sees_one_seat_of_one_table_in_batches_and_is_closed():
    result = evaluate(write_bot(SPY), "novice", hands=200, seed=0)
    logs = [path.read_text().split() for path in Path().glob("*.log")]
    assert [log[:2] for log in logs] == [["1", "5"]] * 4
    assert len({log[2] for log in logs}) == 4
    assert (result.agents["a"].name, result.agents["a"].hash) == ("spy", "v7")


def test_a_seeded_generator_repeats_on_any_number_of_threads():
    spec = write_bot("import random\nrandom.seed(0)\ndef bot(v): return random.choice(v.legal)")
    results = [evaluate(spec, "novice", hands=2400, seed=0, threads=n) for n in (1, 2, 2)]
    assert results[0] == results[1] == results[2]


def test_a_fingerprint_that_changes_under_a_match_is_refused():
    source = "def bot(view): return view.legal[0]\nbot.fingerprint = '{}'"
    agent = make(write_bot(source.format("old")))
    write_bot(source.format("new"))
    with pytest.raises(AgentError, match="fingerprint has changed"):
        evaluate(agent, "novice", hands=20)


IGNORES_INTERRUPTIONS = """
    while True:
        try: time.sleep(60)
        except BaseException: pass
"""


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        ("    1 / 0", r"ZeroDivisionError.* at .*bot\.py:5"),
        ("    os._exit(9)", "exited with status 9"),
        ("    return 'ace'", "'ace' is not an action"),
        (IGNORES_INTERRUPTIONS, r"no answer in 0\.5 s"),
        ("    sum(range(10**15))", r"no answer in 0\.5 s"),  # This holds the GIL.
    ],
    ids=["exception", "exit", "nonsense", "stubborn", "busy"],
)
def test_a_failure_names_its_own_view_and_the_agent_goes_on(failure, problem):
    views = [table.view() for table in positions(5)]
    start = f"import os, time\ndef bot(view):\n    if view.seed != {views[3].seed}:\n"
    agent = make(write_bot(f"{start}        return view.legal[0]\n{failure}"), timeout=0.5)
    with pytest.raises(AgentError, match=problem) as caught:
        agent.act(Views.of(views))
    assert View.from_json(str(caught.value).partition("view: ")[2]) == views[3]
    assert choice_of(agent) == 0
    agent.close()


NEW_PYTHON = """
import sys
assert sys.orig_argv[1] == "-c"  # A fork of the server would have the server's arguments.
def bot(view): return view.legal[1] if view.round == 1 else sum(range(10**15))
"""


@pytest.mark.parametrize("lacking", ["FORKS_RUN_PYTHON", "CAN_FORK"], ids=["macOS", "Windows"])
def test_on_other_systems_a_worker_is_a_new_python_and_is_stopped(lacking, monkeypatch):
    monkeypatch.setattr(processes, lacking, False)
    agent = make(write_bot(NEW_PYTHON), timeout=0.5)
    assert choice_of(agent) == 1
    with pytest.raises(AgentError, match=r"no answer in 0\.5 s"):
        agent(Table(history=["pass"] * 4).view())


USES_A_POOL = """
import multiprocessing, strategy
def choose(_): return strategy.CHOICE
def bot(view):
    with multiprocessing.get_context(METHOD).Pool(1) as pool:
        return view.legal[pool.apply(choose, [0])]
"""


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_bot_may_use_a_process_pool(method):
    write_version("v1.0", 1, ("strategy.py", USES_A_POOL.replace("METHOD", repr(method))))
    assert choice_of(make("v1.0/bot.py:bot")) == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import sys; sys.exit(3)", "cannot load bot.py:bot: SystemExit: 3"),
        ("import os; os._exit(3)", "cannot load bot.py:bot: it exited with status 3"),
        ("def bot(:", "SyntaxError"),
        ("bot = 3", "is not an agent"),
    ],
)
def test_a_file_that_does_not_load_is_refused_at_once(source, cause):
    with pytest.raises(EuchreError, match=cause):
        make(write_bot(source))


def test_what_a_worker_prints_goes_to_stderr_and_it_reads_no_questions(capfd):
    source = """
import os, sys
def bot(view):
    print("printed")
    os.write(1, b"written")
    assert sys.stdin.read() == ""
    return view.legal[1]
"""
    assert choice_of(make(write_bot(source))) == 1
    assert capfd.readouterr() == ("", "printed\nwritten")


SERVES = """
import json, sys
for line in sys.stdin: print(json.loads(line)["legal"][1], flush=True)
"""


@pytest.mark.parametrize(
    "spec", ["bot.py:bot", "exec:" + shlex.join([sys.executable, "-c", SERVES])]
)
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))])
def test_a_copy_has_a_process_of_its_own(spec, copied):
    write_version(".", 1)
    agent = make(spec)
    assert choice_of(agent) == 1
    other = copied(agent)
    assert choice_of(other) == 1
    assert other._process is not agent._process
    other.close()
    assert choice_of(agent) == 1


HANGS = """
import os, pathlib, subprocess, sys
def bot(view):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    pathlib.Path("pids.part").write_text(f"{os.getpid()} {child.pid}")
    os.rename("pids.part", "pids")
    sum(range(10**10))
if __name__ == "__main__": bot(None)
"""


@posix_only
@pytest.mark.parametrize("spec", ["bot.py:bot", f"exec:{shlex.quote(sys.executable)} bot.py"])
def test_a_busy_agent_and_its_children_end_when_their_parent_is_killed(spec):
    write_bot(HANGS)
    script = (
        f"import euchre_agents, euchre_env; euchre_agents.make({spec!r})(euchre_env.Table().view())"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        wait_until(Path("pids").exists)
        pids = Path("pids").read_text().split()
        assert all(map(is_running, pids))
        parent.send_signal(signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, pids)))


def test_networks_and_rewards_of_one_file_name_load_side_by_side():
    for choice in (0, 1):
        write_version(f"v{choice}", 0, ("strategy.py", f"import strategy\nbot = {choice}"))
    assert [load_object(f"v{choice}/bot.py:bot") for choice in (0, 1)] == [0, 1]


def test_a_network_or_reward_never_gets_another_folders_module():
    for choice in (0, 1):
        write_version(f"v{choice}", choice)
    assert choice_of(load_object("v0/bot.py:bot")) == 0
    with pytest.raises(EuchreError, match=r"v1.strategy\.py has the name of .*v0.strategy\.py"):
        load_object("v1/bot.py:bot")


@pytest.mark.parametrize("spec", ["bot.py:bot", "bot:bot"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_network_or_reward_never_gets_the_old_code_of_an_edited_module(spec, layout):
    write_version(".", 0, LAYOUTS[layout])
    assert choice_of(load_object(spec)) == 0
    write_version(".", 1, LAYOUTS[layout])
    for _ in range(2):
        with pytest.raises(EuchreError, match=r"strategy\.py has changed .* restart Python"):
            load_object(spec)


def test_the_named_file_and_a_module_that_is_not_yet_imported_may_be_edited():
    write_version(".", 0, ("strategy.py", "bot = None"))
    assert load_object("bot.py:bot") is None
    write_version(".", 1)
    for _ in range(2):
        assert choice_of(load_object("bot.py:bot")) == 1
