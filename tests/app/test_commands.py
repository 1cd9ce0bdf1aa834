"""The commands as a user runs them: their reports, errors, imports and interruption."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from euchre_agents import make
from euchre_env import EuchreError
from tests.app.commands import run
from tests.helpers import EUCHRE, FIXTURES, euchre

PROVENANCE_KEYS = {"version", "rules", "seed", "agents"}
HAND = ("--hand", "JC QD 9D AC 10C", "--upcard", "9C", "--position", "1", "--deals", "100")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "keys", "text"),
    [
        (["verify", "--games=2000"], {"random", "random-cards", "control"}, "below 97%"),
        (
            ["evaluate", "heuristic", "novice", "--games=20", "--breakdown", "--partner-a=random"],
            {"games", "hands", "unfinished", "win_rate_ci", "points_per_hand_ci", "breakdown"},
            "heuristic with random against novice",
        ),
        (["stats", "novice", "--games=1"], {"euchred_ci", "hands_per_game", "lone_march"}, "16.0%"),
        (["tournament", "random", "novice", "--hands=50"], {"standings", "matches"}, "novice"),
        (["advise", *HAND], {"options"}, "call C"),
        (["review", FIXTURES / "game.egn", "--deals=4"], {"deals", "final_score"}, "8-11"),
        (
            ["exploit", "novice", "--hands=32", "--eval-hands=20"],
            {"points_per_hand"},
            "lower bound",
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_each_report_as_text_and_as_json(arguments, keys, text):
    assert text in run(*arguments).stdout
    result = json.loads(run(*arguments, "--json", "--seed=5").stdout)
    assert keys | PROVENANCE_KEYS <= set(result)
    assert result["seed"] == 5
    assert all(len(agent["hash"]) == 64 for agent in result["agents"].values())


def test_tune_writes_an_agent_and_never_over_one():
    assert "order.dealer" in run("tune", "--hands=20", "--sweeps=0").stdout
    assert make("tuned.json").fingerprint == make("heuristic").fingerprint
    with pytest.raises(EuchreError, match="exists"):
        run("tune")


def test_a_tournament_draws_its_picture():
    run("tournament", "random", "novice", "heuristic", "--hands=50", "--picture=table.png")
    assert len(Image.open("table.png").getcolors(1 << 16)) > 20


def test_the_costliest_deals_are_ready_for_review(tmp_path):
    run("evaluate", "novice", "heuristic", "--hands=200", "--breakdown", "--record=worst")
    files = sorted((tmp_path / "worst").iterdir())
    assert len(files) == 20
    assert len(json.loads(run("review", files[0], "--deals=8", "--json").stdout)["deals"]) == 1


def test_names_and_comments_from_a_file_stay_text(tmp_path):
    markup = "<script>alert(1)</script>[bold]\x1b[2J"
    game = json.loads((FIXTURES / "game.egn").read_text())
    game["deals"][1:] = []
    game["metadata"] |= {"title": markup, "players": [markup] * 4, "finalScore": None}
    game["deals"][0]["phases"][0]["callAnnotations"] = {"0": [markup + "!"]}
    (tmp_path / "markup.egn").write_text(json.dumps(game))
    terminal = run("review", "markup.egn", "--deals=4", "--html=page.html").stdout
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "[bold]" in terminal
    assert "\x1b" not in terminal
    assert "<script" not in page
    assert "&lt;/script&gt;[bold]\x1b[2J!" in page


def test_bad_input_is_one_line_and_no_traceback():
    result = euchre("evaluate", "heuristic", "randm")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("error: unknown agent 'randm' (did you mean random?)")


def test_the_list_of_commands_cuts_off_no_summary():
    listed = " ".join(run("--help").stdout.partition("Commands:")[2].split())
    assert "demo Verify the heuristic, train an agent for a minute, and rate it." in listed
    assert "..." not in listed


@pytest.mark.parametrize(
    ("arguments", "unused_modules"),
    [
        (["--help"], {"numpy", "numba", "torch"}),
        (
            ["evaluate", "heuristic", "random", "--games=2"],
            {"torch", "matplotlib", "fastapi", "euchre_env.records", "euchre_evaluation.coach"},
        ),
        (["tune", "--hands=2", "--sweeps=0"], {"torch"}),
    ],
)
def test_commands_import_only_what_they_use(arguments, unused_modules):
    log = euchre(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not unused_modules & imported


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_ctrl_c_leaves_no_process_and_no_half_file(tmp_path):
    (tmp_path / "deals.csv").write_text("earlier")
    code = "import os, time; input(); open('pid', 'w').write(str(os.getpid())); time.sleep(99)"
    agent = "exec:" + shlex.join([sys.executable, "-c", code])
    command = [*EUCHRE, "evaluate", agent, "random", "--per-deal=deals.csv", "--timeout=99"]
    match = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    pid_file = tmp_path / "pid"
    while not (pid_file.exists() and pid_file.read_text()):
        assert match.poll() is None
        time.sleep(0.05)
    match.send_signal(signal.SIGINT)
    assert "Interrupted" in match.communicate(timeout=30)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)
    assert (tmp_path / "deals.csv").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"deals.csv", "pid"}


def test_the_demo_prints_its_three_steps_with_their_results():
    output = run("demo", "--minutes=0.02").stdout
    assert re.findall(r"^(\d)\. ", output, re.MULTILINE) == ["1", "2", "3"]
    assert "holds" in output
    assert "runs/demo-1 against heuristic" in output


def test_no_error_or_log_line_holds_an_escape_sequence(tmp_path):
    (tmp_path / "loud.py").write_text("raise ValueError('\\x1b[2Jerror')")
    program = (
        "import atexit, logging, euchre_app.cli\n"
        "atexit.register(logging.getLogger('euchre').error, '\\x1b[2Jlog')\n"
        "euchre_app.cli.main()"
    )
    command = [sys.executable, "-c", program, "evaluate", "loud.py:bot", "random"]
    stderr = subprocess.run(command, capture_output=True, text=True, timeout=300).stderr
    assert " [2Jerror" in stderr
    assert " [2Jlog" in stderr
