"""Writing records, reading them back, and refusing bad ones."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents import make
from euchre_env import EuchreError, Rules, Table
from euchre_env.records import parse_record, read_record, write_record
from tests.env.games import GAME, RECORDABLE, changed, played_game
from tests.helpers import JSON_VALUES, mutated


@pytest.mark.parametrize("agent", ["random", "heuristic"])
def test_written_games_replay_to_the_same_score_and_views(agent, tmp_path):
    for seed, rules in enumerate(RECORDABLE[::3]):
        hands = played_game(rules, seed, make(agent))
        write_record(tmp_path / "game.egn", hands)
        record = read_record(tmp_path / "game.egn")
        assert (record.rules, record.final_score) == (rules, hands[-1].score)
        for deal, hand in zip(record.deals, hands, strict=True):
            assert [action for _, _, action in deal.moves] == hand.history
        deal = record.deals[-1]
        table = Table(rules, deal=hands[-1].deal, dealer=deal.dealer, score=deal.score)
        for move, (_, _, action) in enumerate(deal.moves):
            seen = deal.view_before(move)[0]
            expected = table.view()
            seen.seed = expected.seed
            assert seen == expected
            table.step(action)


def test_a_game_of_over_a_hundred_deals_goes_on_in_a_second_file(tmp_path):
    write_record(tmp_path / "long.egn", played_game(Rules(), 0, lambda _: "pass"))
    assert [len(read_record(path).deals) for path in tmp_path.iterdir()] == [100, 100]


def test_rules_that_the_notation_lacks_are_not_written_wrongly(tmp_path):
    hands = played_game(Rules(dealer_may_take_over=True), 0, make("random"))
    with pytest.raises(EuchreError, match="dealer_may_take_over"):
        write_record(tmp_path / "game.egn", hands)


def test_hands_follow_from_the_play_and_an_unknown_card_stays_unknown():
    record = parse_record(json.dumps(GAME))
    deal = record.deals[0]
    assert (record.final_score, record.rules.stick_the_dealer) == ([3, 2], True)
    assert deal.view_before(0)[0].hand == ["JD", "JH", "QH", "KH", "AH"]
    assert deal.moves[1] == (3, "discard", None)
    assert deal.view_before(1) is None
    assert deal.view_before(5)[0].legal == ["9H"]


def test_the_last_deal_may_be_unfinished():
    def unfinished(metadata, start, bidding, tricks):
        del tricks[2:]

    assert not parse_record(changed(unfinished)).deals[0].finished


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_tools(encoding):
    text = json.dumps(GAME, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert parse_record(text.encode(encoding)) == parse_record(json.dumps(GAME))


def test_whole_numbers_with_a_point_and_a_null_title():
    loose = changed(lambda metadata, *_: metadata.update(initialScore=[1.0, 2.0], title=None))
    assert parse_record(loose) == parse_record(json.dumps(GAME))


def test_nulls_for_fields_left_out_and_suit_symbols_for_calls():
    def loose(metadata, start, bidding, tricks):
        metadata.update(ruleset=None)
        start.update(playerCards=None)
        bidding.update(isAlone=None, aloneDefender=None, calls=["♥"])

    assert parse_record(changed(loose)) == parse_record(json.dumps(GAME))


def swap(tricks, first, second, seat):
    tricks[first][seat], tricks[second][seat] = tricks[second][seat], tricks[first][seat]


# Each change takes the metadata, the initial state, the bidding and the tricks.
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m, s, b, t: swap(t, 0, 1, 3), "deal 7: seat 3 revokes in trick 1"),
        (lambda m, s, b, t: t[1].__setitem__(1, "Kc"), "deal 7: KC in trick 2 is given twice"),
        (lambda m, s, b, t: t[1].pop(), "deal 7: trick 2 has 3 cards instead of 4"),
        (lambda m, s, b, t: t[0].__setitem__(0, "7h"), "deal 7: '7H' is not a card"),
        (lambda m, s, b, t: b.update(calls=["c"]), "deal 7: call 1, call C, is against the rules"),
        (lambda m, s, b, t: b.update(discard="Jh"), "deal 7: JH in trick 1 is given twice"),
        (lambda m, s, b, t: b.update(aloneDefender=1), "deal 7: seat 1 may not defend alone"),
        (lambda m, s, b, t: s.update(playerCards=[["Ac"]]), "deal 7: seat 0 would have more"),
        (lambda m, s, b, t: m.update(ruleset={"joker": True}), "do not play the rule joker"),
        (lambda m, s, b, t: m.update(finalScore=[9, 9]), "finalScore"),
        (lambda m, s, b, t: m.update(players=["One"] * 5), "players"),
        (lambda m, s, b, t: t[0].__setitem__(0, "B"), "deal 7: we do not play with a joker"),
        (lambda m, s, b, t: b.update(calls=["n"]), "we play only the calls"),
        (lambda m, s, b, t: s.update(playerCards=[["Xc"]]), "seat 0 do not fit its playerCards"),
        (lambda m, s, b, t: t[0].__setitem__(1, "Jx"), "whatever its unknown cards are"),
        (lambda m, s, b, t: s.update(upCard="L"), "L is ordered up"),
        (lambda m, s, b, t: m.update(ruleset={"a\x1b[2J": 1}), "the rule a [2J=1"),
    ],
)
def test_bad_records_name_the_deal_and_the_cause(change, cause):
    with pytest.raises(EuchreError, match=re.escape(cause)):
        parse_record(changed(change))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(GAME)[:200], "cut off"),
        ("[" * 100_000, "nested deeper"),
        ("[" * 40 + "]" * 40, "nested deeper"),
        (" " * 2_000_001, "larger than"),
        ('{"deals": 1, "deals": 2}', "twice"),
        (json.dumps(GAME).replace('"dealer": 3', '"dealer": NaN'), "dealer: .* integer, not 'nan'"),
    ],
    ids=["cut off", "very deep", "deep", "large", "repeated key", "NaN"],
)
def test_damaged_and_oversized_files(text, cause):
    with pytest.raises(EuchreError, match=cause):
        parse_record(text)


@given(
    st.data(),
    JSON_VALUES | st.sampled_from(["Ad", "Pass", "s", "Xx", "9h", "Jx", "Xh", "R", "x", "At"]),
)
def test_fuzzed_records_give_legal_moves_or_an_error(data, value):
    record = None
    with suppress(EuchreError):
        record = parse_record(json.dumps(mutated(GAME, data, value)))
    if record is None:
        return
    for deal in record.deals:
        for move, (_, _, action) in enumerate(deal.moves):
            views = deal.view_before(move)
            assert views is None or action is None or action in views[0].legal
