"""Tournaments in which agents fail, and what is printed and published of them."""

import json
import re

import pytest

from euchre_agents import AgentError, make
from euchre_app.reports.pages import report_page
from euchre_env import EuchreError, View
from euchre_evaluation import evaluate, tournament
from euchre_evaluation.matches.failures import disqualification
from tests.app.commands import run
from tests.evaluation.players import timid

BOTS = """
import time
def sound(view):
    return view.legal[0]
def crashes(view):
    return view.legal[0] if view.seed % 20 else 1 / 0
def hangs(view):
    time.sleep(0 if view.seed % 20 else 60)
    return view.legal[0]
def cheats(view):
    return view.legal[0] if view.phase != "play" else "pass"
"""


@pytest.fixture(autouse=True)
def _bots_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots.py").write_text(BOTS)
    (tmp_path / "exits.py").write_text("raise SystemExit(3)")


def failing_after(moves, name):
    """Return a function that plays soundly for so many moves, and then crashes."""
    left = iter(range(moves))

    def act(view):
        next(left)
        return view.legal[0]

    act.name = name
    return act


def test_each_kind_of_fault_disqualifies_and_the_rest_finish(tmp_path):
    faulty = ["bots.py:crashes", "bots.py:hangs", "bots.py:cheats", "exits.py:act", "absent.py:act"]
    options = ["--hands=40", "--timeout=0.5", "--seed=0", "--threads=2", "--json"]
    finished = run("tournament", "club", *faulty, "bots.py:sound", *options, "--html=page.html")
    assert finished.exit_code == 1
    result = json.loads(finished.stdout)
    assert [row["agent"] for row in result["standings"]] == ["club", "bots.py:sound"]
    club, sound = (row["seconds_per_decision"] for row in result["standings"])
    assert 0 < club < sound

    out = {row["agent"]: row for row in result["disqualified"]}
    causes = ("ZeroDivisionError", "no answer in", "is not legal", "cannot load", "No such file")
    assert all(cause in out[name]["cause"] for name, cause in zip(faulty, causes, strict=True))
    assert View.from_json(json.dumps(out["bots.py:crashes"]["view"])).seed % 20 == 0
    assert out["exits.py:act"]["view"] is None
    assert out["bots.py:crashes"]["cause"].endswith(" at bots.py:6")
    assert str(tmp_path) not in (tmp_path / "page.html").read_text("utf-8")
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        evaluate("bots.py:crashes", "club", hands=40, seed=out["bots.py:crashes"]["seed"])


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("at /home/Ann Lee/class/bot.py:6", "at bot.py:6"),
        ("/a/b/x.py has the name of /c/x.py", "x.py has the name of x.py"),
        (r"OSError('C:\\Users\\Ann\\w.bin')", "OSError('w.bin')"),
        ("agent exec:/opt/class/bot failed", "agent exec:bot failed"),
        ("ann/b/bot.py, ../x/y.py, 1 / 2 / 3 and http://host/a/b", None),
    ],
)
def test_a_cause_has_no_absolute_path(message, cause):
    assert disqualification("bot", EuchreError(message)).cause == (cause or message)


@pytest.mark.parametrize("options", [{}, {"against": ["random"]}, {"cross_play": True}])
def test_the_matches_of_a_disqualified_agent_count_for_nobody(options):
    options |= {"hands": 20, "seed": 0}
    late = failing_after(200 if "against" not in options else 50, "club")
    result = tournament([late, "heuristic", "novice", "club"], **options)
    assert [out.agent for out in result.disqualified] == ["club #1"]
    without = tournament(["heuristic", "novice", "club"], **options)
    for standing, expected in zip(result.standings, without.standings, strict=True):
        assert standing.points_per_hand_ci == expected.points_per_hand_ci
    assert len(result.matches) == len(without.matches)


def test_an_agent_cannot_pass_its_fault_on_to_another():
    def framing(view):
        error = AgentError("agent club crashed\nview: NaN")
        error.agent = club
        raise error

    club = make("club")
    result = tournament([framing, club], hands=2)
    assert [out.agent for out in result.disqualified] == ["framing"]
    assert result.standings == []
    json.dumps(result.to_dict(), allow_nan=False)


def test_mistakes_of_the_command_stop_it():
    with pytest.raises(EuchreError, match="did you mean heuristic"):
        tournament(["club", "heurstic"])
    with pytest.raises(AgentError, match="StopIteration"):
        tournament(["club"], against=[failing_after(3, "opponent")], hands=20)


MEETS_THE_OTHER = """
import pathlib, time
def meeting(own, other):
    def act(view):
        pathlib.Path(own).touch()
        while not pathlib.Path(other).exists():
            time.sleep(0.01)
        return view.legal[0]
    return act
ann, bo = meeting("ann", "bo"), meeting("bo", "ann")
"""


def test_matches_of_agents_in_processes_overlap(tmp_path):
    (tmp_path / "meeting.py").write_text(MEETS_THE_OTHER)
    entrants = ["meeting.py:ann", "meeting.py:bo"]
    assert tournament(entrants, against=["novice"], hands=2, threads=2).disqualified == []


def test_thirty_agents_fit_a_terminal_and_their_names_stay_text(capsys):
    agents = [timid(step) for step in range(30)]
    for step, agent in enumerate(agents):
        agent.name = f"<script>{step}</script>" + "long/" * step
    result = tournament([*agents, failing_after(0, '<img src="x">')], hands=2, threads=1)
    print(result)
    standings = capsys.readouterr().out.partition("\nDisqualified\n")[0]
    assert max(map(len, standings.splitlines())) <= 100
    page = report_page("Leaderboard", result.report()).decode()
    assert "<script" not in page
    assert "<img" not in page
    assert len(re.findall(r" ±[\d.]+</div>", page)) == 30 * 29
