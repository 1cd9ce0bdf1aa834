"""The building blocks of a search written in Python, and agents that run as programs."""

import codecs
import io
import json
import sys
from contextlib import closing

import numpy as np
import pytest

from euchre_agents import AgentError, Playout, make, serve
from euchre_env import Table, View
from euchre_evaluation import evaluate
from tests.helpers import EUCHRE, play_out, positions, reshuffled


def test_a_copy_of_a_table_is_independent_and_plays_the_same():
    table = Table(seed=1, history=["pass"])
    copy = play_out(table.copy(), make("random"))
    assert table.history == ["pass"]
    assert play_out(table, make("random")).history == copy.history
    copy.next_hand()
    table.next_hand()
    assert copy.deal == table.deal


@pytest.mark.parametrize("name", ["random", "club", "champion", "pimc:2"])
def test_a_playout_is_what_the_agent_would_play(name):
    agent = make(name)
    playout = Playout(name)
    for table in positions(20):
        assert playout(table.copy()).history == play_out(table, agent).history


def test_a_playout_seats_four_agents():
    players = [make(name) for name in ("random", "novice", "club", "heuristic")]
    move_by_move = play_out(Table(seed=4), lambda view: players[view.seat](view))
    assert Playout(players)(Table(seed=4)).history == move_by_move.history


def test_a_playouts_seed_decides_the_random_choices():
    playout = Playout("random")
    history = playout(Table(), seed=1).history
    assert playout(Table(), seed=1).history == history
    assert playout(Table(), seed=2).history != history


def test_a_key_is_what_the_seat_knows_and_no_more():
    rng = np.random.default_rng(0)
    keys = set()
    for table in positions(200):
        view = table.view()
        other = reshuffled(table, view.seat, rng).view()
        other.seed += 1
        assert other.key == view.key == View.from_json(view.to_json()).key
        keys.update(table.view(seat).key for seat in range(4))
    assert len(keys) == 800


def test_a_key_includes_the_history_and_the_score():
    tables = [Table(seed=1), Table(seed=1, history=["pass"]), Table(seed=1, score=[1, 0])]
    assert len({table.view(0).key for table in tables}) == 3


def test_serve_answers_each_line_and_goes_on_after_a_bad_one():
    table = Table(seed=1)
    good = table.view().to_json().encode()
    good_from_windows = codecs.BOM_UTF8 + good + b"\r"
    off_turn = table.view((table.turn + 1) % 4).to_json().encode()
    impossible = json.dumps(table.view().to_dict() | {"hand": ["9C"]}).encode()
    too_long = b"x" * 200_000
    bad = [b"{", b"\xff\xfe\x00", b"[]", off_turn, impossible, too_long]
    requests = io.BytesIO(b"\n".join([good_from_windows, b" ", *bad, good]))
    answers = io.BytesIO()

    serve("heuristic", requests, answers)

    first, *errors, last = answers.getvalue().decode().splitlines()
    assert first == last == make("heuristic")(table.view())
    error_for = dict(zip(bad, errors, strict=True))
    assert all(error.startswith("error: ") for error in errors)
    assert "not its turn" in error_for[off_turn]
    assert "5 cards" in error_for[impossible]
    assert "limit" in error_for[too_long]


def test_the_served_champion_ties_with_itself_on_every_deal():
    served = f"exec:{' '.join(EUCHRE)} serve champion"
    result = evaluate(served, "champion", games=6, seed=0, timeout=120)
    assert result.points_per_hand == 0
    assert result.variance_saved == 1


def test_a_program_has_longer_for_its_first_answer_only():
    script = "import sys, time\nfor _ in sys.stdin: time.sleep(0.5); print('pass', flush=True)"
    with closing(make(f'exec:{sys.executable} -c "{script}"', timeout=0.4)) as agent:
        assert agent(Table().view()) == "pass"
        with pytest.raises(AgentError, match=r"no answer in 0\.4 s"):
            agent(Table().view())
