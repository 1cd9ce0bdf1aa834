"""A game at the browser table: the agents in its seats, and the files that record it."""

import errno
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import pytest

from euchre_app.web.choices import MenuChoices
from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.recording import RecordFile
from euchre_env import EuchreError, Table
from euchre_env.records import read_record
from euchre_evaluation import review

# This program logs its process id and the seat of each view that it is shown.
SEAT_LOGGER = """
import json, os, sys
for line in sys.stdin:
    view = json.loads(line)
    with open("seats.log", "a") as log:
        print(os.getpid(), view["seat"], file=log)
    print(view["legal"][0], flush=True)
"""
# This agent logs when it is made and closed. It answers illegally while the file `broken` exists.
CLOSE_LOGGER = """
import os

def log(event):
    with open("events.log", "a") as file:
        print(event, file=file)

class Bot:
    def __init__(self):
        log("made")

    def act(self, views):
        return ["9C" if os.path.exists("broken") else view.legal[0] for view in views]

    def close(self):
        log("closed")
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(CLOSE_LOGGER)


def open_game(agent="novice", seed=1, **setup):
    return closing(GameInProgress(Setup([agent] * 3, seed=seed, **setup)))


def play_hand(game):
    """Play the next hand to its end, with South taking its first legal action each time."""
    if game.state()["result"]:
        game.next_hand()
    while not game.state()["result"]:
        legal = game.state()["legal"]
        if legal:
            game.act(legal[0])
        else:
            game.advance()


def seats_by_process():
    seats = {}
    for line in Path("seats.log").read_text().splitlines():
        process, seat = map(int, line.split())
        seats.setdefault(process, set()).add(seat)
    return seats


def is_running(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def open_agent_count():
    events = Path("events.log").read_text().split()
    return events.count("made") - events.count("closed")


@pytest.mark.skipif(os.name != "posix", reason="it looks for processes with a POSIX signal")
def test_each_seat_has_its_own_process_which_ends_when_it_leaves_the_table():
    with open_game("exec:" + shlex.join([sys.executable, "-c", SEAT_LOGGER])) as game:
        play_hand(game)
        seats = seats_by_process()
        assert sorted(map(sorted, seats.values())) == [[1], [2], [3]]

        game.new_game(MenuChoices(seats=["novice", None, None]))
        still_seated = [seats[process] for process in seats if is_running(process)]
        assert sorted(map(sorted, still_seated)) == [[2], [3]]
    assert not any(map(is_running, seats))


def test_an_agent_that_fails_is_closed_and_starts_afresh():
    with open_game("bot.py:Bot") as game:
        if game.state()["legal"]:
            game.act("pass")
        Path("broken").touch()
        with pytest.raises(EuchreError, match="agent failed"):
            game.advance()
        assert open_agent_count() == 0

        Path("broken").unlink()
        play_hand(game)
        assert open_agent_count() > 0
    assert open_agent_count() == 0


@pytest.mark.parametrize("setup", [{"extra_agents": ["nobody"]}, {"rules": {"target_score": 0}}])
def test_a_table_that_cannot_start_closes_its_agents(setup):
    with pytest.raises(EuchreError, match=r"nobody|target_score"):
        open_game("bot.py:Bot", **setup)
    assert open_agent_count() == 0


def recorded_upcards():
    """The first upcard in each file of the folder `games`, which tells the games apart."""
    return {path.name: read_record(path).deals[0].upcard for path in Path("games").iterdir()}


def test_tables_that_save_at_the_same_moment_get_a_file_each():
    tables = 8
    games = 5
    hand = Table(history=["pass"] * 8)
    together = Barrier(tables)

    def record_games(table):
        for game in range(games):
            together.wait(timeout=20)
            RecordFile(Path("games")).save([hand], ["Ann", "Bo", "Cy", "Di"], f"{table} {game}")

    with ThreadPoolExecutor(tables) as threads:
        list(threads.map(record_games, range(tables)))
    assert len({read_record(path).title for path in Path("games").iterdir()}) == tables * games


def test_a_table_does_not_take_back_a_name_that_another_has_got_since():
    with (
        open_game(seed=1, record=Path("games")) as first,
        open_game(seed=2, record=Path("games")) as second,
    ):
        play_hand(first)
        Path("games/game.egn").rename("archived.egn")
        play_hand(second)
        upcards = {"game.egn": second.state()["upcard"], "game-2.egn": first.state()["upcard"]}
        play_hand(first)
        play_hand(first)
    assert recorded_upcards() == upcards
    assert len(read_record("games/game-2.egn").deals) == 3


def test_a_failed_save_leaves_no_file_and_the_next_one_has_the_whole_game(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with open_game(record=Path("games")) as game:
        with monkeypatch.context() as full_disk:
            full_disk.setattr(Path, "replace", fail)
            play_hand(game)
        assert "No space left" in game.state()["warning"]
        assert recorded_upcards() == {}

        play_hand(game)
        assert not game.state()["warning"]
    assert len(read_record("games/game.egn").deals) == 2


def test_the_table_and_the_coach_use_the_built_in_agents_beside_files_of_their_names():
    for name in ("champion", "heuristic"):
        Path(f"{name}.onnx").touch()
    with pytest.raises(EuchreError, match="ambiguous"):
        open_game("heuristic")
    with closing(GameInProgress(Setup(["builtin:heuristic", None, None], seed=1))) as game:
        assert game.state()["menu"]["seats"] == ["heuristic", "champion", "champion"]
        play_hand(game)
        assert not review(game.finished_hands(), deals=2).ratings[0].approximate
