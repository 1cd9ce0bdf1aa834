"""Pools as partners and opponents of `evaluate`."""

import json

import numpy as np
import pytest

from euchre_env import EuchreError
from euchre_evaluation import Watcher, evaluate
from tests.app.commands import run


class BoardPoints(Watcher):
    def __init__(self):
        self.rows = []

    def see(self, boards):
        self.rows += boards.points.tolist()


def board_points(b, **options):
    watcher = BoardPoints()
    evaluate("heuristic", b, games=600, seed=0, watchers=[watcher], **options)
    return np.array(watcher.rows)


def test_a_board_draws_one_member_by_weight_for_both_seats_at_both_tables():
    mixed = board_points({"novice": 3, "random": 1})
    is_novice = (mixed == board_points("novice")).all(1)
    is_random = (mixed == board_points("random")).all(1)
    assert (is_novice | is_random).all()
    assert 0.67 < is_novice.mean() < 0.83
    assert (mixed == board_points({"novice": 3, "random": 1}, threads=1, batch_size=7)).all()


def test_a_luck_adjusted_rating_knows_which_members_played():
    options = {"partner_a": ["random", "heuristic"], "seed": 0}
    opponents = ["novice", "club"]
    adjusted = evaluate("heuristic", opponents, hands=200, luck_adjusted=True, **options)
    plain = evaluate("heuristic", opponents, hands=100_000, **options)
    low, high = adjusted.points_per_hand_ci
    assert low < plain.points_per_hand < high
    assert adjusted.gain == 0


@pytest.mark.parametrize("pool", ["club, novice", '["club", "novice"]', "{club = 2, novice = 2}"])
def test_the_command_takes_a_pool_in_any_spelling(pool):
    output = run(
        "evaluate", "heuristic", pool, "--partner-a", pool, "--hands=20", "--seed=0", "--json"
    )
    members = ["club", "novice"]
    expected = evaluate("heuristic", members, partner_a=members, hands=20, seed=0)
    assert json.loads(output.stdout)["points_per_hand"] == expected.points_per_hand
    assert expected.agents["b"].name == "club (50%) or novice (50%)"


def test_a_comma_in_a_files_name_makes_no_pool(tmp_path):
    (tmp_path / "a,b.py").write_text("def act(view): return view.legal[0]")
    assert "2 hands" in run("evaluate", "club", f"{tmp_path}/a,b.py:act", "--hands=2").stdout


def test_the_rated_agent_is_no_pool():
    with pytest.raises(EuchreError, match="only a partner or an opponent"):
        evaluate(["club", "novice"], "heuristic")
