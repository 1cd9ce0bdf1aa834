"""Worked examples of the rules. East deals unless a test says otherwise."""

from itertools import combinations

import pytest

from euchre_env import Deal, EuchreError, IllegalActionError, Rules, Table
from euchre_env._support.bits import size, to_set
from euchre_env.core.cards import CARDS, CARDS_IN, LEFT_BOWER, POWER
from euchre_env.core.engine import MAX_HANDS
from tests.helpers import SOUTH_MARCHES, play_out

PASSES = ["pass"] * 4
CLUB_UPCARD = Deal(["JC QD 9D AC TC", "9H QH KD KS AS", "KH QS AD TD JH", "KC QC TS 9S JS"], "9C")
SPADE_UPCARD = Deal(["KC KS 9H AH JC", "9C TS 9D QC JS", "KH QD AS QS TH", "KD QH AC TC JH"], "9S")
ORDERED = (CLUB_UPCARD, ["call C", "9S"])
HEARTS = (SPADE_UPCARD, [*PASSES, "pass", "pass", "pass", "call H"])
CLUBS = (SPADE_UPCARD, [*PASSES, "pass", "call C"])


def table_after(*history, deal=SOUTH_MARCHES, dealer=3, score=None, **rules):
    return Table(Rules(**rules), deal=deal, dealer=dealer, score=score, history=history)


def finished(table):
    return play_out(table, lambda view: view.legal[0])


@pytest.mark.parametrize(
    ("start", "line", "illegal_card"),
    [
        (ORDERED, "JC 9H TD 9C 9D KD AD QC JS TC KS JH TS AC QH QS QD AS KH KC", 15),
        (ORDERED, "9D KD AD 9C TS TC KS JH QD 9H TD QC", 8),
        (HEARTS, "KS TS QS QH JH 9H 9C TH AC AH 9D QD KC QC AS TC JC JS KH KD", 10),
    ],
)
def test_michigan_lines_with_a_revoke_are_refused_at_that_card(start, line, illegal_card):
    deal, bids = start
    cards = line.split()
    table = table_after(*bids, *cards[: illegal_card - 1], deal=deal)
    with pytest.raises(IllegalActionError, match=cards[illegal_card - 1]):
        table.step(cards[illegal_card - 1])


@pytest.mark.parametrize(
    ("start", "line", "tricks"),
    [
        (ORDERED, "9D KD AD 9C QC JC 9H JH", [1, 1]),
        (CLUBS, "AH 9C TH JH JS QS TC JC KS TS AS AC KD KC 9D QD 9H QC KH QH", [2, 3]),
    ],
)
def test_legal_michigan_lines(start, line, tricks):
    deal, bids = start
    assert table_after(*bids, *line.split(), deal=deal).view().tricks_won == tricks


def test_exact_odds_over_all_hands():
    trumps = int(CARDS_IN[0, 0])
    bowers = to_set(card for card in range(CARDS) if POWER[0, card] >= LEFT_BOWER)
    hands = [to_set(cards) for cards in combinations(range(CARDS), 5)]
    assert len(hands) == 42_504
    assert sum(hand & bowers != 0 for hand in hands) == 16_170
    assert round(sum(hand & trumps == 0 for hand in hands) / len(hands), 3) == 0.146
    assert round(sum(size(hand & trumps) >= 3 for hand in hands) / len(hands), 3) == 0.126


def test_the_dealer_may_discard_the_upcard():
    assert "9H" in table_after("call H").legal


def test_the_upcard_is_dead_when_the_dealer_sits_out():
    view = table_after("pass", "alone H").view()
    assert (view.phase, view.sitting_out, view.seat) == ("play", [3], 0)


def test_eight_passes_throw_the_hand_in_and_move_the_deal():
    table = table_after(*PASSES, *PASSES)
    assert table.points == [0, 0]
    table.next_hand()
    assert table.view().dealer == 0


def test_a_game_that_nobody_wins_is_truncated():
    table = Table()
    hands = 1
    while not play_out(table, lambda _: "pass").game_is_over:
        table.next_hand()
        hands += 1
    assert (hands, table.winner) == (MAX_HANDS, None)


@pytest.mark.parametrize(("points", "rules"), [(4, {}), (5, {"lone_march_points": 5})])
def test_lone_march(points, rules):
    assert finished(table_after("alone H", "9H", **rules)).points == [points, 0]


def test_makers_lose_points_even_below_zero():
    table = table_after("pass", "call H", "9H", euchre_penalty="makers_lose", score=[3, 1])
    assert finished(table).score == [3, -1]


def test_the_dealer_takes_over_before_picking_up():
    table = table_after("call H", dealer_may_take_over=True)
    assert (table.turn, table.legal, len(table.view().hand)) == (3, ["pass", "alone H"], 5)
    table.step("alone H")
    view = table.view()
    assert (view.maker, view.sitting_out, view.phase) == (3, [1], "discard")


@pytest.mark.parametrize("history", [["alone H"], ["pass", "pass", "pass", "call H"]])
def test_only_another_seats_partnered_order_can_be_taken_over(history):
    assert table_after(*history, dealer_may_take_over=True).view().phase == "discard"


def test_defenders_are_asked_clockwise_after_the_discard():
    table = table_after("pass", "pass", "alone H", "9H", defend_alone=True)
    assert (table.view().phase, table.turn) == ("defend", 3)
    table.step("pass")
    assert table.turn == 1
    table.step("alone H")
    assert (table.view().sitting_out, table.turn) == ([0, 3], 1)


@pytest.mark.parametrize(
    ("penalty", "points"), [("defenders_gain", [4, 0]), ("makers_lose", [0, -4])]
)
def test_a_lone_defenders_euchre_counts_four(penalty, points):
    history = "pass", "alone H", "pass", "alone H"
    table = table_after(*history, defend_alone=True, euchre_penalty=penalty)
    assert finished(table).points == points


def test_nobody_defends_alone_against_a_partnership():
    assert table_after("call H", "9H", defend_alone=True).view().phase == "play"


def test_canadian_loner_binds_only_the_dealers_partner_in_round_one():
    assert table_after("pass", canadian_loner=True).legal == ["pass", "alone H"]
    assert "call H" in table_after(canadian_loner=True).legal
    assert "call C" in table_after(*PASSES, "pass", canadian_loner=True).legal


@pytest.mark.parametrize(("lead", "leader"), [("left_of_dealer", 1), ("left_of_loner", 3)])
def test_who_leads_against_a_loner(lead, leader):
    assert table_after("pass", "pass", "alone H", "9H", loner_lead=lead).turn == leader


def test_the_target_score_ends_the_game():
    table = finished(table_after("call H", "9H", target_score=5, score=[3, 4]))
    assert (table.winner, table.game_is_over) == (0, True)
    with pytest.raises(EuchreError, match="game is over"):
        table.next_hand()


def test_deals_depend_on_seed_game_and_hand_alone():
    passing = Table(seed=4, game=2)
    playing = Table(seed=4, game=2)
    play_out(passing, lambda _: "pass").next_hand()
    finished(playing).next_hand()
    assert passing.deal == playing.deal != Table(seed=4, game=2).deal
