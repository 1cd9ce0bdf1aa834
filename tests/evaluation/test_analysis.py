"""Advice and reviews, on positions whose right answer is known."""

import json

import pytest

from euchre_agents import make
from euchre_app.commands.players import parse_score
from euchre_env import EuchreError, Rules, Table
from euchre_env.records import parse_record, read_record, write_record
from euchre_evaluation.coach.advice import advise
from euchre_evaluation.coach.review import review
from tests.helpers import SOUTH_MARCHES, play_out


def test_advice_on_a_sure_march_and_on_nothing():
    best = advise("JH JD AH KH QH", "9H", 1, deals=200).options[0]
    assert (best.action, best.points, best.march, best.euchre) == pytest.approx(
        ("alone H", 4, 1, 0)
    )
    options = advise("9c 10c 9s 10s 9d", "9♥", 1, deals=500).options
    assert options[0].action == "pass"
    assert all(option.euchre > 0.6 and option.cost_ci[0] > 0 for option in options[1:])


def test_advice_follows_the_round_and_the_rules():
    stuck = advise("JC QD 9D AC TC", "9C", 4, bid_round=2, rules=Rules(True), deals=50)
    assert {option.action for option in stuck.options} == {
        f"{bid} {suit}" for bid in ("call", "alone") for suit in "SDH"
    }


@pytest.mark.parametrize(
    ("hand", "position", "cause"),
    [
        ("JC QD 9D AC", 1, "5 cards"),
        ("JC QD 9D AC 9C", 1, "9C is given twice"),
        ("JC QD 9D AC TC", 5, "position"),
    ],
)
def test_bad_questions(hand, position, cause):
    with pytest.raises(EuchreError, match=cause):
        advise(hand, "9C", position)


@pytest.mark.parametrize("text", ["4-9", "4:9", " 4, 9", "4 9", "4\u20139"])
def test_scores_as_people_type_them(text):
    assert parse_score(text) == (4, 9)


def test_a_review_puts_the_blunder_first_and_ignores_hidden_cards(tmp_path):
    def south_passing(hands):
        table = Table(deal={"hands": hands, "upcard": "9H"}, dealer=3, history=["pass"])
        write_record(tmp_path / "game.egn", [play_out(table, make("heuristic"))])
        return review(read_record(tmp_path / "game.egn"), deals=100).worst_first()[0]

    south, west, north, east = SOUTH_MARCHES.hands
    blunder = south_passing([south, west, north, east])
    assert (blunder.seat, blunder.played, blunder.best) == (0, "pass", "alone H")
    assert blunder.mistake
    assert blunder.cost > 0.5
    assert south_passing([south, north, east, west]) == blunder


def test_a_dealers_bid_is_judged_without_the_discard_but_the_discard_is_not(tmp_path):
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=["pass"] * 3 + ["call H", "9D"])
    write_record(tmp_path / "game.egn", [play_out(table, make("heuristic"))])
    game = json.loads((tmp_path / "game.egn").read_text())
    del game["deals"][0]["initialState"]["playerCards"]
    del game["deals"][0]["phases"][0]["discard"]
    deal = review(parse_record(json.dumps(game)), deals=20).deals[0]
    moments = [decision.moment for decision in deal.decisions if decision.seat == 3]
    assert "round 1" in moments
    assert "discard" not in moments
    assert "as if the discard had been" in deal.notes[0]


@pytest.mark.parametrize(("score", "best"), [((9, 5), "call H"), ((0, 0), "alone H")])
def test_advice_plays_to_the_score(score, best):
    options = advise("JH JD AH KH AS", "9H", 1, score=score, deals=300).options
    assert options[0].action == best
    chances = [option.win_chance for option in options]
    assert chances == sorted(chances, reverse=True)
    assert (chances[0] == 1) == (score == (9, 5))
    assert max(options, key=lambda option: option.points).action == "alone H"


def test_a_review_does_not_blame_a_call_that_wins_the_game(tmp_path):
    table = Table(deal=SOUTH_MARCHES, dealer=3, score=[9, 9], history=["call H"])
    write_record(tmp_path / "game.egn", [play_out(table, make("heuristic"))])
    decisions = review(read_record(tmp_path / "game.egn"), deals=50).worst_first()
    call = next(decision for decision in decisions if decision.played == "call H")
    assert (call.best, call.win_cost, call.cost) == ("call H", 0, 0)


@pytest.mark.parametrize("score", [(90, 10), (10, 90), (93, 0), (0, 99)])
def test_a_mistake_stays_one_when_the_game_is_all_but_decided(score, tmp_path):
    rules = Rules(target_score=100)
    best, *others = advise("JH JD AH KH QH", "9H", 1, score=score, rules=rules, deals=400).options
    assert best.action == "alone H"
    assert all(option.win_cost > 0 and not option.tied for option in others)
    assert all(0 < option.win_chance <= 1 for option in others)
    assert round(best.win_chance, 6) == (score[0] > score[1])

    table = Table(rules, deal=SOUTH_MARCHES, dealer=3, score=score, history=["call H"])
    write_record(tmp_path / "game.egn", [play_out(table, make("heuristic"))])
    call = review(read_record(tmp_path / "game.egn")).worst_first(0)[0]
    assert (call.played, call.best, call.mistake) == ("call H", "alone H", True)
