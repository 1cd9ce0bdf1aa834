"""`exploit`: the bounds that it finds, and going on after an interruption."""

import json
import os
import shlex
import shutil
import signal
import threading
import time
from dataclasses import replace

import pytest
from scipy.stats import norm

from euchre_agents import PolicyAgent, make
from euchre_agents.bots.bot import BOT_KINDS
from euchre_agents.bots.parameters import load_parameters, save_parameters
from euchre_agents.specs import CHAMPIONS, weights_path
from euchre_app.options import Interrupted
from euchre_env import EuchreError, Rules
from euchre_env._support.locks import locked_folder
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, exploit, train
from euchre_training.best_response import _conclude
from euchre_training.runs.files import STATE_FILE
from euchre_training.runs.folder import SavedRun
from tests.app.commands import run
from tests.helpers import TINY
from tests.training.runs import reports

SMALL = {"hands": 60, "eval_hands": 20, "search_hands": 0, "threads": 1}


def press_ctrl_c(*_, **__):
    signal.raise_signal(signal.SIGINT)


def calling_once_trained(folder, act):
    """Return an agent that calls `act` in the ratings that follow the training in `folder`."""

    def policy(_, masks):
        if reports(folder):
            act()
        return masks.argmax(1)

    return PolicyAgent(policy, name="lowest")


@pytest.fixture(scope="module")
def weak_network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weak")
    train(folder, TrainConfig.of(TINY | {"hands": 128}))
    return folder


def test_the_response_is_trained_against_the_agent_in_every_hand(tmp_path):
    def policy(_, masks):
        if (tmp_path / STATE_FILE).exists() and not reports(tmp_path):
            decisions_in_training.append(len(masks))
        return masks.argmax(1)

    decisions_in_training = []
    options = SMALL | {"hands": 500, "eval_hands": 2}
    result = exploit(PolicyAgent(policy), out=tmp_path, seed=0, **options)
    # Two seats make about eight choices in a hand, and each rollout asks for more.
    assert sum(decisions_in_training) > 8 * 500
    assert result.learned.agents["a"].hash != make("champion").fingerprint


def test_the_bound_is_never_below_a_built_in_agent_and_allows_for_the_choice(weak_network):
    result = exploit(weak_network, seed=0, **SMALL | {"hands": 16, "eval_hands": 400})
    assert {"heuristic", "champion", str(weak_network)} <= result.baselines.keys()
    assert "random" not in result.baselines
    for name in (*BOT_KINDS, *CHAMPIONS, "portable"):
        built_in = evaluate(name, weak_network, hands=400, seed=0)
        assert result.points_per_hand >= built_in.points_per_hand

    responses = [result.learned, *result.baselines.values()]
    best = max(responses, key=lambda match: match.points_per_hand)
    assert (result.agents, result.points_per_hand) == (best.agents, best.points_per_hand)
    margins = [high - low for low, high in (result.points_per_hand_ci, best.points_per_hand_ci)]
    bonferroni = norm.isf(0.025 / len(responses)) / norm.isf(0.025)
    assert margins[0] / margins[1] == pytest.approx(bonferroni, rel=0.01)
    assert all(name in str(result) for name in result.baselines)


def test_the_response_starts_from_the_better_of_the_champion_and_the_agent(tmp_path, weak_network):
    def start(agent, out):
        result = exploit(agent, out=out, seed=1, **SMALL | {"hands": 16, "eval_hands": 200})
        return SavedRun.load(out).config.init, result.baselines["champion"].points_per_hand

    init, champion_wins = start(weak_network, tmp_path / "weak")
    assert (init, champion_wins > 0) == ("builtin:champion", True)
    # A copy of the champion does just as well, and a tie goes to the agent's own weights.
    copy = shutil.copy(weights_path("builtin:champion"), tmp_path / "copy.safetensors")
    assert start(f"{copy}@0.2", tmp_path / "copy")[0] == str(copy)


@pytest.mark.parametrize(("searched", "bound"), [((0.3, 0.1), 0.3), ((0.3, 0.2), 0.2)])
def test_the_search_gives_the_bound_only_where_it_proves_more(searched, bound):
    def match(points, margin):
        interval = (points - margin, points + margin)
        return replace(template, points_per_hand=points, points_per_hand_ci=interval)

    template = evaluate("club", "novice", hands=200, seed=0)
    result = _conclude([match(0.2, 0.01)], match(0.1, 0.01), match(*searched))
    assert result.points_per_hand == bound


def test_exploit_takes_a_policy():
    agent = PolicyAgent(lambda _, masks: masks.argmax(1), name="lowest")
    result = exploit(agent, hands=16, eval_hands=4, seed=0)
    assert (result.agents["b"].name, result.hands) == ("lowest", 4)
    assert result.searched.hands == 4


def test_an_exploit_that_was_interrupted_in_training_goes_on(tmp_path):
    options = SMALL | {"hands": 8200, "out": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        exploit("novice", seed=7, on_progress=press_ctrl_c, **options)
    assert reports(tmp_path)[-1]["hands"] == 8192

    hands_seen = []
    result = exploit("novice", on_progress=lambda _, now: hands_seen.append(now.hands), **options)
    assert result.seed == 7
    assert hands_seen == [8200]


def test_an_exploit_that_was_interrupted_in_the_ratings_goes_on(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        exploit(calling_once_trained(tmp_path, press_ctrl_c), out=tmp_path, **SMALL)
    report = reports(tmp_path)[-1]

    agent = calling_once_trained(tmp_path, lambda: None)
    result = exploit(agent, out=tmp_path, **SMALL)
    assert reports(tmp_path)[-1] == report
    uninterrupted = exploit(agent, seed=result.seed, **SMALL)
    assert result.learned.agents["a"].hash == uninterrupted.learned.agents["a"].hash
    assert result.points_per_hand_ci == uninterrupted.points_per_hand_ci


def test_the_command_that_an_interruption_prints_goes_on(tmp_path):
    def interrupt(*_):
        raise Interrupted

    def send_signal_once_saved():
        while not (out / "metrics.jsonl").exists():
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGTERM)

    out = tmp_path / "my folder"
    options = ["--hands=500", "--eval-hands=20", "--search-hands=0", "--rule=defend_alone=true"]
    old_handler = signal.signal(signal.SIGTERM, interrupt)
    threading.Thread(target=send_signal_once_saved, daemon=True).start()
    stopped = run("exploit", "novice", "--out", out, "--json", *options)
    signal.signal(signal.SIGTERM, old_handler)
    assert stopped.exit_code == 130

    program, *arguments = shlex.split(stopped.stderr.partition("Go on with: ")[2])
    assert (program, arguments[0]) == ("euchre", "exploit")
    result = json.loads(run(*arguments).stdout)
    assert result["learned"]["agents"]["a"]["name"] == str(out)
    assert (result["hands"], result["searched"]) == (20, None)
    assert result["rules"]["defend_alone"]


def test_a_folder_of_another_agent_or_other_settings_is_refused(tmp_path):
    agent = tmp_path / "bot.json"
    out = tmp_path / "run"
    save_parameters(load_parameters(), agent)
    exploit(agent, out=out, seed=1, **SMALL)
    state = (out / "state.safetensors").read_bytes()

    with pytest.raises(EuchreError, match=r"bot\.json, not agent=novice"):
        exploit("novice", out=out, **SMALL)
    for change, cause in (
        ({"seed": 2}, "seed=1, not seed=2"),
        ({"hands": 700}, "hands=60, not hands=700"),
        ({"minutes": 3}, "minutes=auto, not minutes=3"),
        ({"rules": Rules(target_score=5)}, "target_score=10, not --rule target_score=5"),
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
    exploit(agent, out=tmp_path, assume_unchanged=True, **SMALL)


def test_the_folder_stays_locked_during_the_ratings(tmp_path):
    def take_the_lock():
        with locked_folder(tmp_path):
            pytest.fail("a second command got the folder")

    with pytest.raises(EuchreError, match="another command"):
        exploit(calling_once_trained(tmp_path, take_the_lock), out=tmp_path, **SMALL)
