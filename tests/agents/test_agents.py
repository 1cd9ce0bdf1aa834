import json
import shlex
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents import BUILT_IN_NAMES, Agent, AgentError, PolicyAgent, make, specs
from euchre_agents.bots.parameters import load_parameters, save_parameters
from euchre_agents.external.program import split_command
from euchre_agents.specs import (
    as_built_in,
    parse,
    path_spec,
    printable_spec,
    runs_code,
    weights_path,
)
from euchre_env import EuchreError, Table, View, Views
from euchre_evaluation import evaluate
from tests.helpers import play_out, positions, reshuffled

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
    agent = make({"pimc": "pimc:8", "master": "master:16"}.get(name, name))
    random = np.random.default_rng(0)
    tables = list(positions(60))
    views = [table.view() for table in tables]
    together = agent.act(Views.of(views))
    for table, view, action in zip(tables, views, together, strict=True):
        assert agent(view) in view.legal
        assert agent.act(reshuffled(table, table.turn, random).views())[0] == action


def test_every_kind_of_outside_agent_plays_the_same_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_first_bot.py").write_text(FIRST_LEGAL)
    kinds = [
        "my_first_bot.py:first",
        "my_first_bot:first",
        "my_first_bot:Batched",
        f"exec:{sys.executable} my_first_bot.py",
        lambda view: view.legal[0],
        PolicyAgent(lambda _, masks: masks.argmax(1)),
    ]
    results = [evaluate(spec, "novice", games=40, seed=0) for spec in kinds]
    assert len({(result.points_per_hand, result.hands) for result in results}) == 1
    assert not any(result.agents["a"].hash for result in results)


def test_a_policy_in_relative_suits_has_its_actions_renamed():
    table = next(t for t in positions(50) if t.view().phase == "bid" and t.view().round == 1)
    calls_clubs = PolicyAgent(lambda observations, _: [29] * len(observations), suits="relative")
    assert calls_clubs(table.view()) == f"alone {table.view().upcard[1]}"


@pytest.mark.parametrize(
    ("agent", "problem"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError"),
        (lambda view: sys.exit(3), "SystemExit"),
        (lambda view: time.sleep(0.2) or view.legal[0], "no answer"),
        (lambda view: "JH", "JH .* is not legal"),
        (lambda view: None, "not an action"),
        (PolicyAgent(lambda *_: [0]), "integer actions"),
        (PolicyAgent(lambda _, masks: np.full(len(masks), 280)), "280 is not an action"),
        (PolicyAgent(lambda _, masks: np.full(len(masks), -250)), "-250 is not an action"),
        (program("raise SystemExit(3)"), "status 3"),
        (program("import time; time.sleep(60)"), "no answer"),
        (program("while True: input(); print('hello', flush=True)"), "hello"),
        (program("while True: input(); print('JH', flush=True)"), "not legal"),
    ],
    ids=lambda value: value if isinstance(value, str) and not value.startswith("exec") else "",
)
def test_a_failing_agent_stops_the_match_and_shows_the_view_and_seed(agent, problem):
    timeout = 0.1 if problem == "no answer" else 15
    with pytest.raises(AgentError, match=problem) as caught:
        evaluate(agent, "random", games=20, seed=77, timeout=timeout)
    _, view, seed = str(caught.value).splitlines()
    assert View.from_json(view.removeprefix("view: ")).legal
    assert seed.endswith("77")


def test_the_timeout_is_for_each_answer():
    def slow(view):
        time.sleep(0.005)
        return view.legal[0]

    assert len(make(slow, timeout=0.4).act(Views.of([next(positions(1)).view()] * 120))) == 120


def test_parameters_load_as_an_agent(tmp_path):
    save_parameters(load_parameters() | {"order.dealer": 9999}, tmp_path / "shy.JSON")
    assert (
        evaluate(str(tmp_path / "shy.JSON"), "heuristic", hands=4000, seed=0).points_per_hand_ci[1]
        < 0
    )
    (tmp_path / "bad.json").write_text(json.dumps(load_parameters() | {"order.delaer": 1}))
    with pytest.raises(EuchreError, match=r"order\.delaer"):
        make(f"heuristic:{tmp_path / 'bad.json'}")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("heuristc", "did you mean heuristic"),
        ("builtin:bot", "unknown agent"),
        ("pimc:0", "pimc"),
        ("novice:3", "parameter"),
        ("champion:v0", "the champions are champion-v1"),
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


@pytest.mark.parametrize(
    "spec", ["Champion", " champion ", "champion:v1", "CHAMPION:V1", "champion-v1"]
)
def test_every_reader_of_a_spec_agrees(spec):
    version = specs.CHAMPIONS[0 if "1" in spec else -1]
    assert weights_path(spec).name == f"{version}.safetensors"
    assert make(spec).fingerprint == make(weights_path(spec)).fingerprint
    assert not runs_code(spec)


def test_a_new_champion_takes_the_name_and_the_old_one_stays():
    names = "champion", "champion:v2", "champion-v2", "champion:v1", "champion-v1"
    assert [weights_path(name).stem[-1] for name in names] == [*"22211"]


def test_only_code_runs_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("novice").mkdir()
    assert all(map(runs_code, [" bot.py:f", "a.b:f", "exec:run a.json", "exec:run a.safetensors"]))
    assert not any(map(runs_code, [r"C:\a.safetensors", r"C:\a.JSON", "Pimc:3", "mlp"]))
    assert not any(map(weights_path, ["Novice", "exec:run a.safetensors", "none", make("novice")]))
    assert weights_path("./novice") == Path("novice/agent.safetensors")


def make_run(folder):
    folder.mkdir(parents=True)
    (folder / "agent.safetensors").write_bytes(weights_path("builtin:champion-v1").read_bytes())


@pytest.mark.parametrize(
    "name",
    ["portable", "Champion", "pimc:8", "exec:a", "builtin:club", "~", "-x", " a ", "a@1", "a.json"],
)
def test_the_spec_of_a_path_opens_it(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_run(Path(name))
    spec = path_spec(Path(name))
    assert not spec.startswith("-")
    assert weights_path(spec) == weights_path(f"{spec}@0.2") == Path(name, "agent.safetensors")
    assert path_spec(Path("runs/first")) == str(Path("runs/first"))


def test_a_built_in_name_is_refused_beside_an_agent_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_run(Path("champion"))
    Path("portable.onnx").touch()
    save_parameters(load_parameters(), Path("heuristic.json"))
    yours = {
        "champion": "./champion",
        "champion@0.2": "./champion@0.2",
        "portable": "portable.onnx",
        "heuristic": "heuristic.json",
    }
    for name, spec in yours.items():
        with pytest.raises(EuchreError, match=f"write {spec} for .* or builtin:{name} for"):
            make(name)
        assert printable_spec(as_built_in(name)) == f"builtin:{name}"
        assert parse(f"builtin:{name}").path != parse(spec).path
    assert make(Path("champion")).name == "./champion"
    assert make("builtin:champion@0.2").fingerprint == make("champion-v2@0.2").fingerprint
    assert make("master").name == "master"
    gymnasium.make("Euchre-v0").close()


def test_other_files_leave_a_built_in_name_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("club").mkdir()
    Path("club.json").write_text('{"points_per_hand": 0.1}')
    assert make("club").name == printable_spec("builtin:club") == "club"
    monkeypatch.chdir(weights_path("champion").parent)
    assert make("champion-v1").name == "champion-v1"


def test_a_windows_command_keeps_its_backslashes():
    command = r'C:\bots\bot.py "D:\my bots\" #1'
    assert split_command(command, windows=True) == [r"C:\bots\bot.py", "D:\\my bots\\", "#1"]
    assert split_command(r"my\ bot 'a b' #1", windows=False) == ["my bot", "a b", "#1"]


def test_a_sampling_policy_gets_each_views_seed():
    def policy(observations, masks, seeds):
        rows = zip(masks, seeds, strict=True)
        return [np.random.default_rng(seed).choice(mask.nonzero()[0]) for mask, seed in rows]

    def function(view):
        return np.random.default_rng(view.seed).choice(view.legal)

    def greedy(observations, masks, deterministic=True):
        assert deterministic is True
        return masks.argmax(1)

    assert evaluate(PolicyAgent(policy), function, hands=60, seed=0).variance_saved == 1
    assert PolicyAgent(greedy)(Table().view()) == "pass"


def test_an_object_has_only_the_fingerprint_that_it_declares():
    policy = PolicyAgent(lambda _, masks: masks.argmax(1))
    agent = make(policy)
    assert agent.fingerprint is None
    policy.fingerprint = "epoch 3"
    assert agent.fingerprint == "epoch 3"


@pytest.mark.parametrize(
    "spec",
    [lambda view: "pass", PolicyAgent(lambda *_: [24, 24]), program(FIRST_LEGAL), *BUILT_IN_NAMES],
    ids=["function", "policy", "program", *BUILT_IN_NAMES],
)
def test_a_view_without_a_move_is_refused(spec):
    table = Table()
    agent = make(spec)
    off_turn = Views.of([table.view(), table.view((table.turn + 1) % 4)])
    with pytest.raises(EuchreError, match="view 1: it is not its turn"):
        agent.act(off_turn)
    with pytest.raises(EuchreError, match="the hand is over"):
        agent.act(play_out(table, make("novice")).views())


def test_a_subclass_keeps_its_settings_and_is_closed_by_whoever_made_it():
    closed = []
    threads = set()

    class Mine(Agent):
        name = "mine"
        thread_safe = True
        batch_size = 2

        def act(self, views):
            threads.add(threading.current_thread())
            return [view.legal[0] for view in views]

        def close(self):
            closed.append(self)

    assert evaluate(Mine, "novice", hands=16, threads=2).agents["a"].name == "mine"
    assert len(closed) == 1
    assert threading.main_thread() not in threads
    evaluate(mine := Mine(), "novice", hands=2)
    assert mine not in closed
    make(mine).close()
    assert mine in closed
