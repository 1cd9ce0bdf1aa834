"""Records that use the notation's shorthand, or leave things out."""

import copy
import json
import random

import pytest

from euchre_agents import make
from euchre_env import EuchreError
from euchre_env.records import parse_record, read_games, read_record, write_record
from euchre_env.render.text import pretty
from euchre_evaluation.coach.review import review
from tests.env.games import GAME, RECORDABLE, changed, match_of, played_game

TEXT = json.dumps(GAME)
CLEAN = parse_record(TEXT)


def respelt(text=TEXT, **names):
    """Parse the game with cards renamed. Each keyword is a new name, and its value the old one."""
    for new, old in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    return parse_record(text)


def test_nines_and_bowers_by_their_letters():
    assert respelt(Nh="9h", Ns="9s", R="Jh", L="Jd") == CLEAN
    assert respelt(At="Ah", Kn="Kd") == CLEAN


def test_bowers_in_a_dealt_hand_follow_the_later_call():
    def call_spades(metadata, start, bidding, tricks):
        start.update(playerCards=[["R", "L"]])
        bidding.update(calls=["Pass"] * 4 + ["s"])
        tricks.clear()

    assert parse_record(changed(call_spades)).deals[0].cards[0] == ["JC", "JS"]


def test_a_scenario_without_real_suits_is_read_with_spades_as_trump():
    relative = dict(zip("hdcs", "tngh", strict=True))

    def without_suits(metadata, start, bidding, tricks):
        start.update(upCard="9t")
        tricks[:] = [[card[0] + relative[card[1]] for card in trick] for trick in tricks]

    deal = parse_record(changed(without_suits)).deals[0]
    assert [action for _, _, action in deal.moves[:6]] == ["call S", None, "JS", "KD", "9H", "9S"]
    assert deal.points == [2, 0]
    assert deal.notes == ["the file names no real suits, so spades stand for trump"]


@pytest.mark.parametrize("names", [{"Jx": "Jc"}, {"Kx": "Kh"}, {"Qx": "Qs"}])
def test_a_card_that_can_be_only_one_is_that_card(names):
    assert respelt(**names) == CLEAN


def test_a_dealt_hand_settles_a_card_in_play_and_the_play_one_in_a_hand():
    def dealt(metadata, start, bidding, tricks):
        start.update(
            playerCards=[[], ["Kc", "Qc", "Xc", "Tc", "9c"], ["9s", "Ts", "Js", "Qs", "Ks"]]
        )
        tricks[1][2] = "Xx"

    assert parse_record(changed(dealt)) == CLEAN


def test_review_judges_up_to_an_unknown_card_and_says_what_it_left():
    record = respelt(Xx="Jc")  # This is West's card in trick 3.
    assert record.final_score == CLEAN.final_score
    deal = review(record, deals=4).deals[0]
    judged = {(decision.seat, decision.moment) for decision in deal.decisions}
    souths_moments = {moment for seat, moment in judged if seat == 0}
    assert souths_moments == {"round 1", "trick 1", "trick 2", "trick 3"}
    assert {moment for seat, moment in judged if seat == 2} == {"trick 1", "trick 2"}
    assert "not judged for West: play, since the file leaves out a card of theirs" in deal.notes
    assert "nothing is judged from the unknown card in trick 3 on" in deal.notes


def test_an_unknown_upcard_still_gives_the_result():
    deal = parse_record(changed(lambda m, start, *_: start.update(upCard="Xh"))).deals[0]
    assert (deal.upcard, deal.points, deal.view_before(0)) == (None, [2, 0], None)
    assert deal.notes == ["no decision is judged: the file does not show the upcard"]


def test_the_passes_before_a_call_of_an_unknown_suit_are_kept():
    def unknown_call(metadata, start, bidding, tricks):
        bidding.update(calls=["Pass"] * 4 + ["x"])
        tricks.clear()

    deal = parse_record(changed(unknown_call)).deals[0]
    assert [action for _, _, action in deal.moves] == ["pass"] * 4
    assert "does not show its suit" in deal.notes[0]


def masked(node, fraction, rng):
    """Copy a JSON document, hiding the rank, the suit or both of a `fraction` of its cards."""
    if isinstance(node, dict):
        return {key: masked(value, fraction, rng) for key, value in node.items()}
    if isinstance(node, list):
        return [masked(item, fraction, rng) for item in node]
    if isinstance(node, str) and len(node) == 2 and rng.random() < fraction:
        return rng.choice(["Xx", "X" + node[1], node[0] + "x"])
    return node


def assert_claims_nothing_false(read, real):
    assert not read.finished or read.points == real.points
    for deduced, held in zip(read.cards, real.cards, strict=True):
        assert set(deduced) <= set(held)
    for move, (seat, phase, action) in enumerate(read.moves):
        real_seat, real_phase, real_action = real.moves[move]
        assert (seat, phase) == (real_seat, real_phase)
        assert action in (None, real_action)
        views = read.view_before(move)
        if views:
            seen = views[0]
            expected = real.view_before(move)[0]
            seen.score = expected.score
            seen.discard = seen.discard or expected.discard
            assert seen == expected


@pytest.mark.parametrize("fraction", [0.05, 0.2, 0.5])
def test_whatever_is_read_from_a_game_with_masked_cards_is_true(fraction, tmp_path):
    rng = random.Random(0)
    path = tmp_path / "game.egn"
    deals_with_a_result = 0
    for seed, rules in enumerate(RECORDABLE[::7]):
        write_record(path, played_game(rules, seed, make("novice")))
        truth = read_record(path)
        game = json.loads(path.read_text())
        for deal in game["deals"][::2]:
            del deal["initialState"]["playerCards"]
        record = parse_record(json.dumps(masked(game, fraction, rng)))
        assert record.final_score == truth.final_score
        for read, real in zip(record.deals, truth.deals, strict=True):
            deals_with_a_result += read.finished
            assert_claims_nothing_false(read, real)
    assert deals_with_a_result > 10


def test_missing_names_are_the_seats():
    record = parse_record(changed(lambda metadata, *_: metadata.update(players=["Ann", ""])))
    assert record.players == ["Ann", "Seat 1", "Seat 2", "Seat 3"]


def with_gaps(played, **metadata):
    """Parse a game that repeats the sample deal, without its moves where `played` is false."""
    game = copy.deepcopy(GAME)
    game["metadata"] |= metadata
    game["deals"] = []
    for number, shown in enumerate(played):
        deal = GAME["deals"][0] | {"dealNumber": number}
        if not shown:
            deal["phases"] = []
        game["deals"].append(deal)
    return parse_record(json.dumps(game))


def test_deals_after_one_without_moves_say_that_their_score_is_in_doubt():
    record = with_gaps([True, False, True])
    assert (record.final_score, record.deals[1].finished) == ([5, 2], False)
    assert "no decision is judged: the file shows no move" in record.deals[1].notes
    assert record.deals[2].notes == ["judged as at 3-2, which leaves out deal 2"]


def test_the_final_score_makes_up_for_deals_without_moves():
    _, gap, last = with_gaps([True, False, True], finalScore=[5, 6]).deals
    assert (gap.points, last.score, last.notes) == ([0, 4], [3, 6], [])
    _, between, _, last = with_gaps([False, True, False, True], finalScore=[6, 3]).deals
    assert between.notes == ["judged as at 1-2, which leaves out deal 1"]
    assert (last.score, last.notes) == ([4, 3], [])


@pytest.mark.parametrize("final", [[6, 3], [4, 2], [5, 5]])
def test_a_final_score_that_no_missing_deal_explains(final):
    with pytest.raises(EuchreError, match="cannot make that up"):
        with_gaps([True, False, True], finalScore=final)


def test_a_match_holds_several_games(tmp_path):
    (tmp_path / "night.emn").write_text(json.dumps(match_of(GAME, GAME)))
    first, second = read_games(tmp_path / "night.emn")
    assert (first.players, second.players) == (["A", "B", "C", "D"], ["B", "C", "D", "A"])
    assert first.deals == second.deals == CLEAN.deals
    with pytest.raises(EuchreError, match="a match of 2 games"):
        read_record(tmp_path / "night.emn")
    with pytest.raises(EuchreError, match="game 2, deal 7: '7H' is not a card"):
        parse_record(json.dumps(match_of(GAME, json.loads(TEXT.replace("Jh", "7h")))))


def test_the_binary_format_is_named(tmp_path):
    (tmp_path / "game.EGNB").write_bytes(b"\n\x14Euchre Game Notation\x12\x031.4\x1a\x8f")
    with pytest.raises(EuchreError, match="binary Euchre Game Notation"):
        read_record(tmp_path / "game.EGNB")


@pytest.mark.parametrize("suit", ["c", "s"])
def test_a_guessed_discard_agrees_with_what_the_file_shows_of_it(suit):
    def dealer_orders(metadata, start, bidding, tricks):
        bidding.update(calls=["Pass"] * 3 + ["Order"], discard=f"X{suit}")
        tricks[3][1:3] = ["Xx", "Xx"]

    note = review(parse_record(changed(dealer_orders)), deals=2).deals[0].notes[0]
    assert note.startswith("the bid by East is judged as if the discard had been")
    assert note.endswith(pretty(suit.upper()))
