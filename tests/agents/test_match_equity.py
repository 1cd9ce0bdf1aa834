"""The win table, and the reward that follows from it."""

from dataclasses import replace

import numpy as np
import pytest

from euchre_agents import Playout, make
from euchre_agents.match_equity import MatchEquity, win_table
from euchre_env import Rules, Table, Views
from tests.helpers import SOUTH_MARCHES, positions

MAKERS_LOSE = Rules(euchre_penalty="makers_lose")
LONG_GAME = Rules(target_score=100)
# In each of these the result is all but certain: a win, a loss, or a game that is cut off.
ALL_BUT_DECIDED = [
    (LONG_GAME, (90, 10)),
    (LONG_GAME, (10, 90)),
    (MAKERS_LOSE, (0, -800)),
    (MAKERS_LOSE, (-100, 8)),
    (MAKERS_LOSE, (-800, -800)),
]


def equity_at(rules, score):
    table = Table(rules, deal=SOUTH_MARCHES, dealer=3, score=score)
    return MatchEquity(table.views().records[0])


@pytest.mark.parametrize(
    ("rules", "score", "dealer"),
    [(Rules(), (9, 9), 0), (Rules(), (8, 6), 1), (Rules(), (3, 7), 0), (MAKERS_LOSE, (8, 5), 1)],
)
def test_the_win_table_agrees_with_games_between_heuristics(rules, score, dealer):
    games = 1500
    finish = Playout("heuristic")
    wins = 0
    for game in range(games):
        table = Table(rules, seed=1, game=game, dealer=dealer, score=score)
        while max(finish(table).score) < rules.target_score:
            table.next_hand()
        wins += table.score[0] >= rules.target_score

    we_need, they_need = rules.target_score - np.array(score)
    chance = win_table(rules, 14, 14).chance[int(dealer % 2 == 0), we_need, they_need]
    standard_error = np.sqrt(chance * (1 - chance) / games)
    assert abs(wins / games - chance) < 3.5 * standard_error


@pytest.mark.parametrize(("rules", "score"), ALL_BUT_DECIDED)
def test_more_points_are_worth_more_when_the_game_is_all_but_decided(rules, score):
    points = np.array([[0, 4], [0, 1], [1, 0], [4, 0]])
    rewards = equity_at(rules, score).reward(points)
    assert (np.diff(rewards) >= 0).all()
    assert 1 < rewards[-1] - rewards[0] < 30


@pytest.mark.parametrize("score", [[90, 10], [10, 90]])
def test_masters_values_are_still_in_points_when_the_game_is_all_but_decided(score):
    views = [table.view() for table in positions(80, seed=5, rules=[Rules()])]
    lopsided = [replace(view, rules=LONG_GAME, score=score) for view in views if view.seat % 2 == 0]
    found = make("master:60").search(Views.of(lopsided))
    searched_values = found.values.max(1)[found.worlds > 0]
    assert 0.5 < searched_values.std() < 3


def test_a_falling_score_builds_few_tables():
    win_table.cache_clear()
    for score in range(0, -801, -1):
        equity_at(MAKERS_LOSE, (5, score))
    assert win_table.cache_info().misses <= 6
