"""Each rule of the rule-based bots in a position, and the golden games that freeze them."""

import json

import pytest

from euchre_agents import make
from euchre_env import Rules, Views
from euchre_env.core.view_reconstruction import view_record
from euchre_evaluation import table_stats
from euchre_evaluation.stats import FIGURES
from tests.fixtures.regenerate import GOLDEN_GAMES, golden_games

# None stands for the dealer's discard, which the other seats do not see.
WEST_MADE_HEARTS = ["pass", "call H", None]
SOUTH_MADE_HEARTS = ["call H", None]


def choice(seat, hand, history=(), upcard="9H", agent="heuristic", score=(0, 0), seed=0, **rules):
    """The action that `agent` takes in `seat`, in a hand that East (seat 3) dealt."""
    record = view_record(
        seat=seat,
        hand=hand,
        dealer=3,
        upcard=upcard,
        history=history,
        score=score,
        rules=Rules(**rules),
        seed=seed,
    )
    view = Views(record)[0]
    return make(agent)(view)


def test_makers_draw_trumps():
    assert choice(0, "JH AH TH AC 9S", SOUTH_MADE_HEARTS) == "JH"


def test_aces_are_cashed():
    assert choice(0, "TH AC 9C QS TD", WEST_MADE_HEARTS) == "AC"


def test_a_trick_is_won_as_cheaply_as_possible():
    assert choice(3, "AC KC 9C JH 9H", [*SOUTH_MADE_HEARTS, "QC", "TC", "JC"]) == "KC"
    assert choice(3, "JH AH 9H 9S TS", [*SOUTH_MADE_HEARTS, "AC", "TC", "JC"]) == "9H"


def test_a_partners_winner_is_never_trumped():
    assert choice(2, "TH QH 9S KS TD", [*WEST_MADE_HEARTS, "AC", "TC"]) in ("9S", "TD")
    assert choice(3, "9H QH 9S KS TD", [*WEST_MADE_HEARTS, "9C", "JC", "TC"]) in ("9S", "TD")


def test_the_least_useful_card_is_thrown():
    assert choice(1, "AS AD KD 9C AC", [*SOUTH_MADE_HEARTS, "JH"]) == "9C"


def test_second_hand_keeps_a_sure_trump_when_partner_may_win():
    assert choice(1, "JH 9S TS QS 9D", [*SOUTH_MADE_HEARTS, "9C"]) != "JH"


def test_the_discard_makes_a_void_and_keeps_aces():
    assert choice(3, "JH 9H QH AC 9C QS", ["call H"]) == "QS"


def test_the_upcard_counts_for_the_team_that_gets_it():
    hand = "AH TH AC 9S TS"
    assert choice(0, hand, upcard="JH") == "pass"
    assert choice(1, hand, ["pass"], upcard="JH") == "call H"


def test_alone_on_top_trumps_but_not_on_loose_aces():
    assert choice(0, "JH AH KH AC AS") == "alone H"
    assert not choice(0, "AH AD AC AS KS").startswith("alone")


def test_no_loner_when_two_points_win_the_game():
    assert choice(0, "JH JD AH KH AC", score=(8, 0)) == "call H"


def test_first_seat_calls_next_on_less_than_reverse():
    passes = ["pass"] * 4
    assert choice(0, "KD TD AC 9S 9H", passes, upcard="QH") == "call D"
    assert choice(0, "KS TS AD 9C 9H", passes, upcard="QH") == "pass"


def test_house_rules():
    assert choice(3, "9C TS 9D TH QH", ["pass"] * 7, stick_the_dealer=True).startswith("call")
    assert choice(1, "AH TH QH 9S TC", ["pass"], canadian_loner=True) == "pass"
    assert choice(3, "JH JD AH KH AC", ["call H"], dealer_may_take_over=True) == "alone H"
    assert choice(1, "JH JD AH KH AC", ["alone H", None], defend_alone=True) == "alone H"
    assert choice(1, "9C TC 9S TS 9D", ["alone H", None], defend_alone=True) == "pass"


@pytest.mark.x86
def test_golden_games():
    """Published results depend on these players. `make golden` rewrites the file."""
    assert golden_games() == json.loads(GOLDEN_GAMES.read_text())


class TestNovice:
    def test_calls_on_two_tricks(self):
        assert choice(0, "JC QD 9D AC TC", upcard="9C", agent="novice") == "call C"
        assert choice(0, "JC QD 9D AS TC", upcard="9C", agent="novice") == "pass"

    @pytest.mark.parametrize(
        ("hand", "bids"),
        [
            ("JD QH AS TS JC", {"alone S"}),
            ("9D QH AS TS JC", {"alone S"}),  # the nine is discarded
            ("9D TH AS TS JC", {"alone S", "call S"}),  # one is left, so it chooses at random
            ("9D TH 9C AS JC", {"call S"}),
        ],
    )
    def test_the_nine_and_ten_rule(self, hand, bids):
        passes = ["pass"] * 3
        seeds = range(0, 2**31, 2**28)
        assert {choice(3, hand, passes, "JS", "novice", seed=seed) for seed in seeds} == bids

    def test_leads_high_side_cards_first(self):
        assert choice(0, "JH AC 9C QS TD", WEST_MADE_HEARTS, agent="novice") == "AC"

    def test_leads_a_low_trump_to_a_partner_who_called(self):
        assert choice(0, "TH KC 9C QS TD", ["pass", "pass", "call H", None], agent="novice") == "TH"


def test_club_reproduces_the_club_table():
    figures = table_stats("club", 20_000, seed=1).figures
    for name, figure in FIGURES.items():
        tolerance = 0.4 if figure.per == "games" else 0.03
        assert abs(figures[name].value - figure.club_table) < tolerance


@pytest.mark.parametrize(
    ("hand", "clubs_bid"),
    [("JH JD KH AS AC", "alone H"), ("JD AH KH QH AS", "call H"), ("JH JD AS AC AD", "call H")],
)
def test_club_goes_alone_only_with_the_right_bower_and_two_more_trumps(hand, clubs_bid):
    record = view_record(seat=0, hand=hand, dealer=2, upcard="9H", history=["pass"], rules=Rules())
    view = Views(record)[0]
    assert make("club")(view) == clubs_bid
    assert make("heuristic")(view) == "alone H"
