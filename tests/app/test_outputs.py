"""No output replaces an input or a file of another kind, and one that fails stops no other."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

import euchre_evaluation
from euchre_agents.bots.parameters import load_parameters, save_parameters
from euchre_env import EuchreError, Rules
from euchre_env.records import read_record, write_record
from euchre_evaluation import OutputError, evaluate_in_detail
from tests.app.commands import run
from tests.env.games import GAME, match_of, played_game
from tests.helpers import EUCHRE, FIXTURES

MATCH = ("evaluate", "random", "novice", "--hands=60")
REVIEW = ("review", "a.egn", "--deals=2")
NOT_UTF_8 = os.fsdecode(b"caf\xe9") if os.name == "posix" else "café"


@pytest.fixture(autouse=True)
def _among_precious_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "run" / "agent.safetensors", "mine.safetensors")
    for name in ("a.egn", "other.egn", "g.part2.egn", "saved.html"):
        Path(name).write_text(json.dumps(GAME))
    for name in ("notes", "my table.csv", "board.png"):
        Path(name).write_text("precious")


def contents():
    """Read every file below the current folder."""
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "mine.safetensors", "random", "--per-deal=mine.safetensors"], "an input"),
        (["evaluate", "exec:bot 'my table.csv'", "random", "--per-deal=my table.csv"], "an input"),
        (["tournament", "exec:bot --see=board.png", "random", "--picture=board.png"], "an input"),
        (["review", "saved.html", "--html=./saved.html"], "an input"),
        ([*MATCH, "--per-deal=mine.safetensors"], "is not a CSV file"),
        ([*MATCH, "--per-deal=notes"], "is not a CSV file"),
        ([*REVIEW, "--html=other.egn"], "is not an HTML page"),
        ([*REVIEW, "--html=nowhere/page.html"], "there is no folder"),
        ([*MATCH, "--record=g.egn"], "g.part2.egn exists"),
        ([*MATCH, "--record=notes"], "not a folder"),
        ([*MATCH, "--record=new.egn", "--per-deal=new.egn"], "another output"),
    ],
)
def test_an_output_is_refused_before_the_work(arguments, cause):
    before = contents()
    result = run(*arguments, catch_exceptions=True)
    assert isinstance(result.exception, EuchreError)
    assert cause in str(result.exception)
    assert not result.stdout  # Work that had been done would have been reported.
    assert contents() == before


@pytest.mark.skipif(os.name != "posix", reason="Windows lets few users make links")
def test_a_link_with_a_page_ending_does_not_make_a_record_replaceable():
    Path("k.html").symlink_to("other.egn")
    before = contents()
    with pytest.raises(EuchreError, match="is not an HTML page"):
        run(*REVIEW, "--html=k.html")
    assert contents() == before


@pytest.mark.parametrize("name", ["deals.csv", "deals.txt"])
def test_a_report_replaces_an_earlier_one(name):
    for hands in (8, 4):
        run("evaluate", "novice", "random", f"--hands={hands}", f"--per-deal={name}")
    assert len(Path(name).read_text().splitlines()) == 3


def test_the_python_functions_refuse_to_replace_other_files_too():
    before = contents()
    long_game = played_game(Rules(), 0, lambda _: "pass")
    for write in (
        lambda: write_record("mine.safetensors", long_game[:1]),
        lambda: write_record("g.egn", long_game),
        lambda: save_parameters(load_parameters(), Path("a.egn")),
        euchre_evaluation.per_deal_csv(Path("a.egn")).__enter__,
    ):
        with pytest.raises(EuchreError, match="exists"):
            write()
    assert contents() == before
    # The browser table saves a growing game again and again, and that must stay possible.
    for hands in (101, 102):
        write_record("long.egn", long_game[:hands])
    assert len(read_record("long.part2.egn").deals) == 2


@contextmanager
def files_limited_to(size):
    """Make a write beyond `size` bytes fail, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # Python would keep bytecode that the limit had cut off.
        with mock.patch("sys.dont_write_bytecode", new=True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


LONG_MATCH = ("evaluate", "random", "novice", "--hands=4000")
TOURNAMENT = ("tournament", "random", "novice", "club", "--hands=200")


# A record of one hand has about 1,500 bytes, and a row of the CSV file about 15.
@pytest.mark.parametrize(
    ("arguments", "limit", "kept", "shown"),
    [
        ([*MATCH, "--record=games", "--per-deal=d.csv"], 600, "d.csv", "points a hand"),
        ([*LONG_MATCH, "--record=k.egn", "--per-deal=d.csv"], 5000, "k.egn", "points a hand"),
        (
            [*LONG_MATCH, "--record=k.egn", "--per-deal=d.csv", "--breakdown"],
            5000,
            "k.egn",
            "A makes",
        ),
        ([*MATCH, "--record=k.egn", "--per-deal=d.csv", "--breakdown"], 600, "d.csv", "A makes"),
        ([*TOURNAMENT, "--results=r.json"], 600, None, "points a hand"),
    ],
)
def test_a_full_disk_costs_only_that_output(arguments, limit, kept, shown):
    with files_limited_to(limit):
        result = run(*arguments, catch_exceptions=True)
    assert "File too large" in str(result.exception)
    assert shown in result.stdout
    assert kept is None or Path(kept).stat().st_size


def test_half_a_csv_never_replaces_a_whole_one():
    with files_limited_to(5000), pytest.raises(OutputError, match=r"cannot write my table") as info:
        evaluate_in_detail("random", "novice", hands=4000, per_deal="my table.csv")
    assert info.value.result.match.hands == 4000
    assert Path("my table.csv").read_text() == "precious"


@pytest.mark.parametrize(
    "arguments",
    [
        ["tune", "--hands=2", "--sweeps=0", "--out", "out.json"],
        ["tournament", "random", "novice", "--hands=2", "--picture", "out.svg"],
        [*REVIEW, "--html", "out.html"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_files_are_written_though_nobody_reads_the_output(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*EUCHRE, *arguments], stdout=writer, stderr=writer, timeout=300)
    os.close(writer)
    assert Path(arguments[-1]).stat().st_size


def test_tune_names_what_its_start_lacks():
    parameters = load_parameters()
    del parameters["order.dealer"]
    Path("start.json").write_text(json.dumps(parameters))
    with pytest.raises(EuchreError, match=r"start\.json: the parameter 'order\.dealer' is missing"):
        run("tune", "--start=start.json", "--hands=2")


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_an_agent_whose_path_is_not_utf_8():
    agent = f"{NOT_UTF_8}.json"
    save_parameters(load_parameters(), Path(agent))
    run("evaluate", agent, "random", "--hands=2", "--record=k.egn")
    assert read_record("k.egn").players[0].startswith("caf")
    assert run("tournament", agent, "random", "--hands=2", "--picture=t.png").exit_code == 0


def test_a_match_is_reviewed_game_by_game():
    Path("night.emn").write_text(json.dumps(match_of(GAME, GAME)))
    text = run("review", "night.emn", "--deals=2", "--html=page.html").stdout
    assert "Game 1: night.emn, Friday (game 1)" in text
    assert "Game 2: night.emn, Friday (game 2)" in text
    assert Path("page.html").read_text("utf-8").count("<h2>Game 2, deal 1<") == 1
    games = json.loads(run("review", "night.emn", "--deals=2", "--json").stdout)["games"]
    assert [game["players"][0] for game in games] == ["A", "B"]
