"""`exploit`: the bounds that it finds, and going on after an interruption."""

import json
import shlex
import signal
import subprocess
import time

import pytest

from euchre_agents import PolicyAgent, make
from euchre_agents.bots.parameters import load_parameters, save_parameters
from euchre_app.options import Interrupted
from euchre_env import EuchreError, Rules
from euchre_env._support.locks import locked_folder
from euchre_training import TrainConfig, best_response, exploit, train
from tests.app.commands import run
from tests.helpers import EUCHRE, TINY
from tests.training.runs import reports

SMALL = {"hands": 600, "eval_hands": 20, "search_hands": 0, "threads": 1}


def press_ctrl_c(*_, **__):
    signal.raise_signal(signal.SIGINT)


def lowest_action(view):
    return view.legal[0]


def test_exploit_learns_the_holes_in_the_novice():
    def wins(hands):
        size = {"hands": hands, "eval_hands": 4000, "search_hands": 0}
        return exploit("novice", **size, threads=1, seed=0).points_per_hand_ci

    assert wins(16)[1] < 0 < wins(50_000)[0]


def test_exploit_reports_the_search_where_that_proves_more(monkeypatch):
    monkeypatch.setattr("euchre_training.best_response.THOROUGH_WORLDS", 50)
    result = exploit("club", hands=16, eval_hands=2000, search_hands=400, seed=0)
    assert result.learned.points_per_hand_ci[1] < 0 < result.searched.points_per_hand_ci[0]
    assert result.points_per_hand_ci == result.searched.points_per_hand_ci


def test_exploit_takes_a_policy():
    agent = PolicyAgent(lambda _, masks: masks.argmax(1), name="lowest")
    result = exploit(agent, hands=64, eval_hands=20, seed=0)
    assert (result.agents["b"].name, result.hands) == ("lowest", 20)


def test_an_exploit_that_was_interrupted_in_training_goes_on(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        exploit("novice", out=tmp_path, seed=7, on_progress=press_ctrl_c, **SMALL)
    hands_before = reports(tmp_path)[-1]["hands"]
    assert 0 < hands_before < 600

    hands_seen = []
    result = exploit(
        "novice", out=tmp_path, on_progress=lambda _, now: hands_seen.append(now.hands), **SMALL
    )
    assert result.seed == 7
    assert hands_seen[0] > hands_before
    assert hands_seen[-1] == 600


@pytest.mark.parametrize("agent", ["novice", lowest_action])
def test_an_exploit_that_was_interrupted_in_the_ratings_goes_on(tmp_path, monkeypatch, agent):
    with monkeypatch.context() as patch:
        patch.setattr(best_response, "evaluate", press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            exploit(agent, out=tmp_path, **SMALL)
    report = reports(tmp_path)[-1]

    result = exploit(agent, out=tmp_path, **SMALL)
    assert reports(tmp_path)[-1] == report
    uninterrupted = exploit(agent, seed=result.seed, **SMALL)
    assert result.agents["a"].hash == uninterrupted.agents["a"].hash
    assert result.points_per_hand_ci == uninterrupted.points_per_hand_ci


def test_the_command_that_an_interruption_prints_goes_on(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise Interrupted

    out = tmp_path / "my folder"
    options = ["--hands=64", "--eval-hands=20", "--search-hands=0", "--rule=defend_alone=true"]
    with monkeypatch.context() as patch:
        patch.setattr(best_response, "evaluate", interrupt)
        stopped = run("exploit", "novice", "--out", out, "--json", *options)
    assert stopped.exit_code == 130

    program, *arguments = shlex.split(stopped.stderr.partition("Go on with: ")[2])
    assert (program, arguments[0]) == ("euchre", "exploit")
    result = json.loads(run(*arguments).stdout)
    assert result["agents"]["a"]["name"] == str(out)
    assert (result["hands"], result["searched"]) == (20, None)
    assert result["rules"]["defend_alone"]


def test_a_folder_of_another_agent_or_other_settings_is_refused(tmp_path):
    agent = tmp_path / "bot.json"
    out = tmp_path / "run"
    save_parameters(load_parameters(), agent)
    exploit(agent, out=out, seed=1, **SMALL)
    state = (out / "state.safetensors").read_bytes()

    with pytest.raises(EuchreError, match=r"bot\.json, not to novice"):
        exploit("novice", out=out, **SMALL)
    for change, cause in (
        ({"seed": 2}, "seed=1, not 2"),
        ({"hands": 700}, "hands=600, not 700"),
        ({"minutes": 3}, "minutes=unset, not 3"),
        ({"rules": Rules(target_score=5)}, "target_score=10, not 5"),
    ):
        with pytest.raises(EuchreError, match=cause):
            exploit(agent, out=out, **SMALL | change)
    save_parameters(load_parameters() | {"order.dealer": 330}, agent)
    with pytest.raises(EuchreError, match="has changed"):
        exploit(agent, out=out, **SMALL)
    assert (out / "state.safetensors").read_bytes() == state


def test_an_ordinary_run_is_not_taken_over(tmp_path):
    train(tmp_path, TrainConfig.of(TINY | {"hands": 64}))
    with pytest.raises(EuchreError, match="holds another run"):
        exploit("heuristic", out=tmp_path, **SMALL)


def test_a_finished_exploit_is_not_reused_for_code_that_may_have_changed(tmp_path):
    agent = make("novice")
    agent.fingerprint = None
    exploit(agent, out=tmp_path, **SMALL)
    with pytest.raises(EuchreError, match="declares no fingerprint"):
        exploit(agent, out=tmp_path, **SMALL)


def test_the_folder_stays_locked_during_the_ratings(tmp_path, monkeypatch):
    def take_the_lock(*_, **__):
        with locked_folder(tmp_path):
            pytest.fail("a second command got the folder")

    monkeypatch.setattr(best_response, "evaluate", take_the_lock)
    with pytest.raises(EuchreError, match="another command"):
        exploit("novice", out=tmp_path, **SMALL)


def test_ctrl_c_in_exploit_exits_as_interrupted(tmp_path):
    command = [*EUCHRE, "exploit", "novice", "--minutes=9", "--threads=1", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "metrics.jsonl").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert len(reports(tmp_path)) == 1
