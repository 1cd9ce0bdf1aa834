"""What a search written in Python stands on, and agents as programs."""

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


def test_a_copy_plays_on_alone_and_alike():
    table = Table(seed=1, history=["pass"])
    copy = play_out(table.copy(), make("random"))
    assert table.history == ["pass"]
    assert play_out(table, make("random")).history == copy.history
    copy.next_hand(), table.next_hand()
    assert copy.deal == table.deal


@pytest.mark.parametrize("name", ["random", "club", "champion", "pimc:2"])
def test_a_playout_is_what_the_agent_would_play(name):
    agent, playout = make(name), Playout(name)
    for table in positions(20):
        assert playout(table.copy()).history == play_out(table, agent).history


def test_a_playout_seats_four_agents_and_takes_new_coins():
    players = [make(name) for name in ("random", "novice", "club", "heuristic")]
    by_hand = play_out(Table(seed=4), lambda view: players[view.seat](view))
    assert Playout(players)(Table(seed=4)).history == by_hand.history
    lines = [tuple(Playout("random")(Table(), seed).history) for seed in (1, 1, 2)]
    assert lines[0] == lines[1] != lines[2]


def test_a_key_is_what_the_seat_knows_and_no_more():
    random, keys = np.random.default_rng(0), set()
    for table in positions(200):
        view = table.view()
        other = reshuffled(table, view.seat, random).view()
        other.seed += 1
        assert other.key == view.key == View.from_json(view.to_json()).key
        keys.update(table.view(seat).key for seat in range(4))
    assert len(keys) == 800
    table = Table(seed=1)
    assert (
        len(
            {
                table.view(0).key,
                Table(seed=1, history=["pass"]).view(0).key,
                Table(seed=1, score=[1, 0]).view(0).key,
            }
        )
        == 3
    )


def test_serve_answers_each_line_and_goes_on_after_a_bad_one():
    table = Table(seed=1)
    good = table.view().to_json().encode()
    off_turn = table.view((table.turn + 1) % 4).to_json().encode()
    impossible = json.dumps(table.view().to_dict() | {"hand": ["9C"]}).encode()
    bad = [b"{", b"\xff\xfe\x00", b"[]", off_turn, impossible, b"x" * 200_000]
    lines, answers = [b"\xef\xbb\xbf" + good + b"\r", b" ", *bad, good], io.BytesIO()
    serve("heuristic", io.BytesIO(b"\n".join(lines)), answers)
    first, *errors, last = answers.getvalue().decode().splitlines()
    assert first == last == make("heuristic")(table.view())
    assert [line[:7] for line in errors] == ["error: "] * len(bad)
    assert ["not its turn" in errors[3], "5 cards" in errors[4], "limit" in errors[5]] == [True] * 3


def test_the_served_champion_ties_with_itself_on_every_deal():
    result = evaluate(f"exec:{' '.join(EUCHRE)} serve champion", "champion", games=20, timeout=120)
    assert (result.points_per_hand, result.variance_saved) == (0, 1)


def test_a_program_has_longer_for_its_first_answer_only():
    script = "import sys, time\nfor _ in sys.stdin: time.sleep(1.2); print('pass', flush=True)"
    with closing(make(f'exec:{sys.executable} -c "{script}"', timeout=1)) as agent:
        assert agent(Table().view()) == "pass"
        with pytest.raises(AgentError, match="no answer in 1 s"):
            agent(Table().view())
