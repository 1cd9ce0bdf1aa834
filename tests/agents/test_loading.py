"""Each version of a user's code runs as itself, under a hash of its own."""

import importlib
import os
import shlex
import sys
from pathlib import Path

import pytest

from euchre_agents import make
from euchre_agents.external.loading import load_object
from euchre_env import Table
from euchre_evaluation import evaluate

VIEW = Table().view()
BOT = "def bot(view): return view.legal[strategy.PLACE]"
LAYOUTS = {
    "at the top": ("strategy.py", f"import strategy\n{BOT}"),
    "late": ("strategy.py", "def bot(view):\n import strategy\n return view.legal[strategy.PLACE]"),
    "by name": (
        "strategy.py",
        "from importlib import import_module\n"
        "def bot(view): return view.legal[import_module('strategy').PLACE]",
    ),
    "in a folder": ("parts/strategy.py", f"from parts import strategy\n{BOT}"),
    "on a path of its own": (
        "lib/strategy.py",
        f"import sys\nsys.path.insert(0, __file__[:-6] + 'lib')\nimport strategy\n{BOT}",
    ),
}


@pytest.fixture(autouse=True)
def _scratch_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in ("strategy", "bot"):
        sys.modules.pop(name, None)


def write(folder, place, layout=LAYOUTS["at the top"]):
    for name, text in ((layout[0], f"PLACE = {place}"), ("bot.py", layout[1])):
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (0, 0))  # an edit that neither the time nor the size gives away


def move_and_hash(spec):
    agent = make(spec)
    move = agent(VIEW)
    agent.close()
    return VIEW.legal.index(move), agent.fingerprint


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_versions_each_have_their_own_neighbours(layout):
    for version, place in (("v0", 0), ("v1", 1), ("copy", 0)):
        write(version, place, LAYOUTS[layout])
    agents = [make(f"{version}/bot.py:bot") for version in ("v0", "v1", "copy")]
    assert [VIEW.legal.index(agent(VIEW)) for agent in agents * 2] == [0, 1, 0] * 2
    assert agents[0].fingerprint == agents[2].fingerprint != agents[1].fingerprint


def test_threads_keep_versions_apart():
    threaded = """
import time
class Bot:
    thread_safe, batch_size = True, 1
    def act(self, views):
        time.sleep(0.0001)
        import strategy
        return [view.legal[-strategy.PLACE] for view in views]
"""
    for place in (0, 1):
        write(f"v{place}", place, ("strategy.py", threaded))
    alone, together = (
        evaluate("v0/bot.py:Bot", "v1/bot.py:Bot", hands=24, seed=0, threads=n) for n in (1, 3)
    )
    assert alone == together
    assert alone.points_per_hand > 0


SERVES = """
import json, sys, strategy
for line in sys.stdin: print(json.loads(line)["legal"][strategy.PLACE], flush=True)
"""


@pytest.mark.parametrize(
    "spec", ["bot.py:bot", "bot:bot", "exec:{python} -B bot.py", "exec:{python} -B -m bot"]
)
def test_an_edit_to_a_neighbour_runs_under_a_new_hash(spec):
    layout = ("strategy.py", SERVES) if spec.startswith("exec") else LAYOUTS["at the top"]
    results = []
    for place in (0, 1, 0):
        write(".", place, layout)
        Path("unrelated.py").write_text(str(results))
        results.append(move_and_hash(spec.format(python=shlex.quote(sys.executable))))
    assert [move for move, _ in results] == [0, 1, 0]
    assert results[0][1] == results[2][1] != results[1][1]


def test_an_imported_function_is_named_by_the_code_in_memory():
    write("mine", 0)
    sys.path.insert(0, "mine")
    module = importlib.import_module("bot")
    before = move_and_hash(module.bot)
    write("mine", 1, ("strategy.py", f"import strategy\n{BOT} or None"))
    assert move_and_hash(module.bot) == before
    assert move_and_hash("mine/bot.py:bot")[0] == move_and_hash("bot:bot")[0] == 1
    assert sys.modules["strategy"] is module.strategy
    module.strategy.PLACE = 2
    assert move_and_hash(module.bot)[1] != before[1]


def test_networks_and_rewards_have_their_own_neighbours_too():
    for place in (0, 1):
        write(f"v{place}", place, LAYOUTS["late"])
    functions = [load_object(f"v{place}/bot.py:bot") for place in (0, 1)]
    assert [function(VIEW) for function in functions] == VIEW.legal[:2]
