import json
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents import BUILT_IN_NAMES, AgentError, PolicyAgent, make
from euchre_agents.bots.style import load_parameters, save_parameters
from euchre_env import EuchreError, View, Views
from euchre_evaluation import evaluate
from tests.helpers import positions, reshuffled

FIRST_LEGAL = """
import json, sys
def first(view): return view.legal[0]
class Batched:
    def act(self, views): return [view.legal[0] for view in views]
if __name__ == "__main__":
    for line in sys.stdin: print(json.loads(line)["legal"][0], flush=True)
"""


def program(code):
    return "exec:" + shlex.join([sys.executable, "-c", code])


@pytest.mark.parametrize("name", BUILT_IN_NAMES)
def test_choices_are_legal_and_blind_to_hidden_cards_and_to_the_batch(name):
    agent, random = (
        make({"pimc": "pimc:8", "master": "master:16"}.get(name, name)),
        np.random.default_rng(0),
    )
    tables = list(positions(60))
    views = [table.view() for table in tables]
    together = agent.act(Views.of(views))
    for table, view, action in zip(tables, views, together, strict=True):
        assert agent(view) in view.legal
        assert agent.act(reshuffled(table, table.turn, random).views())[0] == action


def test_every_kind_of_outside_agent_plays_the_same_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_first_bot.py").write_text(FIRST_LEGAL)
    specs = [
        "my_first_bot.py:first",
        "my_first_bot:first",
        "my_first_bot:Batched",
        f"exec:{sys.executable} my_first_bot.py",
        lambda view: view.legal[0],
        PolicyAgent(lambda _, masks: masks.argmax(1)),
    ]
    results = [evaluate(spec, "novice", games=40) for spec in specs]
    assert len({(result.points_per_hand, result.hands) for result in results}) == 1
    assert all(result.agents["a"].hash for result in results[:-1])


def test_a_policy_in_relative_suits_has_its_actions_renamed():
    table = next(t for t in positions(50) if t.view().phase == "bid" and t.view().round == 1)
    calls_clubs = PolicyAgent(lambda observations, _: [29] * len(observations), suits="relative")
    assert calls_clubs(table.view()) == f"alone {table.view().upcard[1]}"


@pytest.mark.parametrize(
    ("agent", "problem"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError"),
        (lambda view: sys.exit(3), "SystemExit"),
        (lambda view: time.sleep(60), "no answer"),
        (lambda view: "JH", "JH .* is not legal"),
        (lambda view: None, "not an action"),
        (PolicyAgent(lambda *_: [0]), "integer actions"),
        (program("raise SystemExit(3)"), "status 3"),
        (program("import time; time.sleep(60)"), "no answer"),
        (program("while True: input(); print('hello', flush=True)"), "hello"),
        (program("while True: input(); print('JH', flush=True)"), "not legal"),
    ],
    ids=lambda value: value if isinstance(value, str) and not value.startswith("exec") else "",
)
def test_a_failing_agent_stops_the_match_and_shows_the_view_and_seed(agent, problem):
    with pytest.raises(AgentError, match=problem) as caught:
        evaluate(agent, "random", games=20, seed=77, timeout=1.0)
    _, view, seed = str(caught.value).splitlines()
    assert View.from_json(view.removeprefix("view: ")).legal
    assert seed.endswith("77")


def test_the_timeout_is_for_each_answer():
    def slow(view):
        time.sleep(0.005)
        return view.legal[0]

    assert len(make(slow, timeout=0.4).act(Views.of([next(positions(1)).view()] * 120))) == 120


def test_parameters_load_as_an_agent(tmp_path):
    save_parameters(load_parameters() | {"order.dealer": 9999}, tmp_path / "shy.json")
    assert evaluate(str(tmp_path / "shy.json"), "heuristic", hands=4000).points_per_hand_ci[1] < 0
    (tmp_path / "bad.json").write_text(json.dumps(load_parameters() | {"order.delaer": 1}))
    with pytest.raises(EuchreError, match=r"order\.delaer"):
        make(f"heuristic:{tmp_path / 'bad.json'}")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("heuristc", "did you mean heuristic"),
        ("pimc:0", "pimc"),
        ("novice:3", "parameter"),
        ("missing.safetensors", "no checkpoint at missing"),
        ("missing.py:bot", "missing.py"),
        ("json:nothing", "defines no 'nothing'"),
        ("exec:no-such-program-here", "cannot start"),
        ("exec:", "cannot start"),
    ],
)
def test_bad_specs(spec, cause):
    with pytest.raises(EuchreError, match=cause):
        make(spec)


# Without a colon of its own, a fuzzed spec can name neither code nor a program.
@given(
    st.sampled_from(["", "pimc:", "heuristic:", "random:"]),
    st.text().filter(lambda t: ":" not in t),
)
def test_fuzzed_specs_give_an_agent_or_an_error(prefix, text):
    with suppress(EuchreError):
        assert make(prefix + text).name.startswith(BUILT_IN_NAMES)
