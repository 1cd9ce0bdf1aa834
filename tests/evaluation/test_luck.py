"""Luck-adjusted ratings, in matches and in reviews."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.adversaries import Gambler, Signaller
from euchre_agents import make
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_app.reports.review import review_page
from euchre_env import EuchreError, Rules, Table, read_record, write_record
from euchre_env.core.state_arrays import new_tables
from euchre_evaluation import Reviews, evaluate, review, summarize
from euchre_evaluation.luck import known_table
from euchre_evaluation.luck.known_table import KnownTable
from euchre_evaluation.luck.recorded_games import Rating
from euchre_evaluation.matches.decisions import decisions_in
from tests.app.commands import run
from tests.helpers import SOUTH_MARCHES, play_out

EVERY_RULE = Rules(
    stick_the_dealer=True,
    dealer_may_take_over=True,
    defend_alone=True,
    euchre_penalty="makers_lose",
)


CHAMPIONS_EDGE = 0.12  # in points a hand over `heuristic`


@pytest.fixture(autouse=True)
def _few_worlds(monkeypatch):
    """Few worlds are quick, and a bias would show most with few."""
    monkeypatch.setattr(known_table, "_WORLDS_FOR_BOTS", 40)
    monkeypatch.setattr(known_table, "_WORLDS_FOR_NETWORKS", 10)
    monkeypatch.setattr(known_table, "_MOST_NETWORK_HOLDINGS", 4)


@pytest.mark.parametrize(
    ("a", "b", "hands", "options"),
    [
        (Signaller(), "heuristic", 3600, {}),
        ("club", "heuristic", 3000, {"rules": EVERY_RULE}),
        ("club", "novice", 1400, {"partner_a": "novice", "partner_b": "club"}),
    ],
)
def test_the_estimate_agrees_with_a_long_match(a, b, hands, options):
    """Each case has enough hands that the tolerance is about three standard errors."""
    adjusted = evaluate(a, b, hands=hands, luck_adjusted=True, seed=0, threads=1, **options)
    truth = evaluate(a, b, hands=200_000, seed=1, **options).points_per_hand
    assert adjusted.points_per_hand == pytest.approx(truth, abs=CHAMPIONS_EDGE / 4)
    assert np.ptp(adjusted.points_per_hand_ci) < np.ptp(adjusted.plain_points_per_hand_ci)
    parts = [part.points_per_hand for part in adjusted.parts.values()]
    assert sum(parts) == pytest.approx(adjusted.points_per_hand)


@pytest.mark.parametrize("others", ["heuristic", "novice", "champion-v1@0.2"])
def test_the_true_deal_is_a_sample_of_the_belief(others):
    """If it is, then a feature of the hidden cards has the same mean in both."""
    hands = new_tables(0, np.arange(250))
    agents = [make(Signaller()), make(others)]
    Lineup(agents).play(hands, same_seats([0, 1, 0, 1], len(hands)))
    table = KnownTable([None, agents[1], None, agents[1]], make("heuristic"))
    worlds = decisions_in(hands, 0b0101, stop_early=True).states[::3]

    def makers_trumps(states):
        views = states["current"]
        cards = states["hands"][np.arange(len(states)), views["maker"]]
        return sum((cards >> (6 * views["trump"] + rank)) & 1 for rank in range(6))

    errors = []
    for row in np.flatnonzero(worlds["current"]["maker"] >= 0):
        world = worlds[row : row + 1].copy()
        belief = table._belief(world)
        errors.append(belief.weights @ makers_trumps(belief.states) - makers_trumps(world)[0])
    assert np.std(errors) > 0.1
    assert abs(np.mean(errors)) < 3 * np.std(errors) / len(errors) ** 0.5


def test_networks_as_the_other_players_give_the_estimate_of_a_plain_match():
    options = {"a": "random", "b": "champion-v1", "partner_a": "champion-v1"}
    adjusted = evaluate(**options, hands=100, luck_adjusted=True, reference="heuristic", seed=0)
    low, high = adjusted.points_per_hand_ci
    assert low < evaluate(**options, hands=2000, seed=1).points_per_hand < high < 0


def test_whole_games_count_what_the_score_and_the_deal_are_worth():
    short = Rules(target_score=2)
    # The reference never departs from itself, so only its own part is left.
    adjusted = evaluate("heuristic", "random", games=300, rules=short, luck_adjusted=True, seed=0)
    truth = evaluate("heuristic", "random", games=40_000, rules=short, seed=1)
    assert adjusted.points_per_hand == adjusted.parts["reference"].points_per_hand
    assert adjusted.points_per_hand == pytest.approx(truth.points_per_hand, abs=0.06)
    assert (
        adjusted.win_rate
        == evaluate("heuristic", "random", games=300, rules=short, seed=0).win_rate
    )


def test_the_parts_say_where_the_points_go():
    parts = evaluate("random-cards", "heuristic", hands=200, luck_adjusted=True, seed=0).parts
    assert parts["bids"].points_per_hand == parts["discard"].points_per_hand == 0
    assert parts["trick 1"].points_per_hand < -0.05
    assert parts["reference"].points_per_hand_ci == (0, 0)


def test_a_rare_blunder_that_the_hands_missed_is_within_the_interval():
    gambler = Gambler(one_in=400)
    truth = evaluate(gambler, "heuristic", hands=200_000, seed=1).points_per_hand
    results = [
        evaluate(gambler, "heuristic", hands=100, luck_adjusted=True, seed=seed)
        for seed in range(20)
    ]
    assert any(result.points_per_hand == 0 for result in results)
    assert all(low < truth < high for low, high in (r.points_per_hand_ci for r in results))


def test_the_result_depends_on_neither_the_threads_nor_the_batches():
    first, second = (
        evaluate("club", "heuristic", hands=60, luck_adjusted=True, seed=0, **options)
        for options in ({"threads": 1}, {"threads": 2, "batch_size": 7})
    )
    assert first == second


def test_it_can_stop_early():
    result = evaluate("novice", "heuristic", luck_adjusted=True, until_clear=True, seed=0)
    assert result.stopped_by == "sign"
    assert result.points_per_hand_ci[1] < 0 < result.plain_points_per_hand_ci[1]


def test_unknown_opponents_and_a_stray_reference_are_refused():
    for options in ({"b": "pimc"}, {"b": "club", "reference": Gambler(2)}):
        with pytest.raises(EuchreError, match="is neither"):
            evaluate("club", luck_adjusted=True, **options)
    with pytest.raises(EuchreError, match="only for a luck-adjusted"):
        evaluate("club", "heuristic", reference="club")


def test_the_text_says_when_the_interval_is_too_wide_to_mean_anything():
    def says_so(agent, hands):
        result = evaluate(agent, "heuristic", hands=hands, luck_adjusted=True, seed=0)
        return "too few hands" in str(result)

    assert says_so("club", 20)
    assert not says_so("club", 200)
    assert not says_so("random", 40)  # Its interval is as wide, but far below zero.


def test_the_command():
    arguments = ("evaluate", "club", "heuristic", "--luck-adjusted", "--hands=2", "--seed=0")
    result = json.loads(run(*arguments, "--reference=novice", "--json").stdout)
    assert result["agents"]["reference"]["name"] == "novice"
    assert set(result) > set(evaluate("club", "heuristic", hands=2).to_dict())
    assert "heuristic in A's place" in run(*arguments).stdout


def recorded(tmp_path, players, names, hands=3):
    agents = list(map(make, players))
    table = Table(seed=4)
    finished = []
    for _ in range(hands):
        finished.append(play_out(table, lambda view: agents[view.seat](view)).copy())
        table.next_hand()
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.egn"
    write_record(path, finished, names)
    return read_record(path), np.concatenate([hand.states for hand in finished])


def test_a_person_gets_the_estimate_of_a_match_whatever_the_deals(tmp_path):
    players = ["random", "club", "heuristic", "club"]
    record, hands = recorded(tmp_path, players, ["Ann", "club (West)", "heuristic", "club"])
    few, more = (review(record, deals=deals).ratings for deals in (2, 9))
    assert few == more
    table = KnownTable([None, *map(make, players[1:])], make("heuristic"))
    assert few[0] == Rating(table.gains(hands).sum(1).tolist(), approximate=False)
    assert any(few[0].gains)
    # The others have Ann at their table, whose policy is not known.
    assert all(rating.approximate for rating in few[1:])
    assert few[2].gains == [0, 0, 0]


def test_a_bots_name_is_not_believed_if_the_moves_are_not_its_own(tmp_path):
    record, _ = recorded(tmp_path, ["club", "random", "club", "club"], ["club"] * 4)
    ratings = review(record, deals=2).ratings
    assert [rating.approximate for rating in ratings] == [True, False, True, True]


def test_passing_a_sure_lone_march_costs_points_beside_people_too(tmp_path):
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=["pass"] * 8)
    write_record(tmp_path / "game.egn", [table], ["Ann", "Bo", "Cy", "Di"])
    ann, *_ = summarize([review(read_record(tmp_path / "game.egn"), deals=2)])
    assert ann.approximate
    assert ann.hands == 1
    assert -6 < ann.points_per_hand < -2


@pytest.fixture
def with_gains(tmp_path):
    """A function that gives a reviewed game in which every player's hands had these gains."""
    record, _ = recorded(tmp_path, ["club"] * 4, ["Ann", "Bo", "Cy", "Di"], hands=1)
    game = review(record, deals=2)
    return lambda gains, **changes: replace(game, ratings=[Rating(gains, False)] * 4, **changes)


def test_the_trend_follows_the_games_in_order(with_gains):
    games = [with_gains([level] * 100) for level in (-0.3, -0.2, -0.1, 0)]
    ann = summarize(games)[0]
    assert ann.by_game == pytest.approx([-0.3, -0.2, -0.1, 0])
    # The gains lie on a line, but one blunder in the last game would tilt it by 0.018.
    assert 0.05 < ann.trend_ci[0] < 0.1 - 0.018 < 0.1 < ann.trend_ci[1]
    assert summarize(reversed(games))[0].trend == pytest.approx(-0.1)
    assert summarize(games[:2])[0].trend is None


def test_a_review_says_that_one_game_is_too_few_hands_and_ten_are_not(with_gains):
    game = with_gains([0.0] * 11)
    for count, says_so in ((1, True), (10, False)):
        reviews = Reviews([game] * count, [None] * count)
        for text in (str(reviews), review_page(reviews).decode()):
            assert ("too few to tell" in text) == says_so


def test_a_persons_interval_allows_for_the_costliest_rules_among_the_games(with_gains):
    usual = with_gains([0.0] * 50)
    costly = with_gains([0.0] * 50, rules=Rules(lone_march_points=10))
    narrow, wide = (summarize([usual, game])[0].points_per_hand_ci for game in (usual, costly))
    assert wide[1] == pytest.approx(2 * narrow[1])
