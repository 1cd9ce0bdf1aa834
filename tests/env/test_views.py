"""Views and observations: what they show, what they hide, and their JSON form."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from euchre_env import CARD_NAMES, Deal, EuchreError, Rules, Table, View, Views, decode, euchre_v0
from euchre_env.core.view_reconstruction import view_record
from tests.helpers import JSON_VALUES, SOUTH_MARCHES, mutated, play_out, positions, reshuffled


def cards(row):
    return {CARD_NAMES[card] for card in np.flatnonzero(row)}


def test_a_view_as_json():
    deal = Deal(["9D JC AC KC 9S", "KD TS JS 9H TH", "QS TD AD JH KH", "QC TC KS AS QH"], "9C")
    table = Table(deal=deal, dealer=3, score=[4, 9], history=["call C", "QH", "9D", "KD"])
    view = json.loads(table.view().to_json())
    assert view.pop("rules")["stick_the_dealer"] is False
    assert isinstance(view.pop("seed"), int)
    assert view == {
        "version": 1,
        "seat": 2,
        "dealer": 3,
        "score": [4, 9],
        "phase": "play",
        "round": 1,
        "hand": ["QS", "TD", "AD", "JH", "KH"],
        "upcard": "9C",
        "discard": None,
        "trump": "C",
        "maker": 0,
        "sitting_out": [],
        "trick": [[0, "9D"], [1, "KD"]],
        "tricks_won": [0, 0],
        "voids": [[], [], [], []],
        "legal": ["TD", "AD"],
        "history": [
            [0, "bid", "call C"],
            [3, "discard", None],
            [0, "play", "9D"],
            [1, "play", "KD"],
        ],
    }
    assert table.view(3).discard == "QH"


def test_views_survive_json_and_back():
    for table in positions(300):
        for seat in range(4):
            view = table.view(seat)
            assert View.from_json(view.to_json()) == view
            rebuilt = Views.of([view]).observations()
            original = table.views(seat).observations()
            np.testing.assert_equal(rebuilt, original)


def test_an_impossible_view_is_refused():
    view = Table().view()
    view.history = [(view.seat, "play", "JH")]
    with pytest.raises(EuchreError, match="move 1"):
        Views.of([view])


def test_the_view_of_a_finished_hand_keeps_its_score():
    for score in ([1, 2], [9, 9]):
        table = Table(deal=SOUTH_MARCHES, dealer=3, score=score, history=["call H"])
        view = play_out(table, lambda view: view.legal[0]).view()
        assert View.from_json(view.to_json()).score == [score[0] + 2, score[1]]


def after_a_lead():
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=["call H", "9D", "JH"])
    return json.loads(table.view().to_json())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "version 99"),
        ({"history": None}, "history: Input should be a valid array"),
        ({"history": [[0, "bid"]]}, "history.0"),
        ({"seed": float("nan")}, "seed"),
        ({"hnad": []}, "hnad"),
        ({"rules": {"stick": True}}, "stick"),
        ({"trump": "S"}, "trump is S, but its cards and moves give H"),
        ({"legal": ["9C"]}, "legal"),
        ({"history": [[2, "bid", "call H"], [3, "discard", None], [0, "play", "JH"]]}, "history"),
    ],
)
def test_json_that_is_no_view_is_refused(change, cause):
    with pytest.raises(EuchreError, match=cause):
        View.from_json(json.dumps(after_a_lead() | change))


@given(st.data(), JSON_VALUES)
def test_fuzzed_views_are_whole_or_refused(data, value):
    view = None
    with suppress(EuchreError):
        view = View.from_json(json.dumps(mutated(after_a_lead(), data, value)))
    assert view is None or view.legal == view.hand


@pytest.mark.parametrize(
    ("seat", "hand", "history", "discard", "cause"),
    [
        (
            1,
            "9C TC JC QC KC",
            "pass,pass,pass,pass,call S,9H",
            None,
            "move 6",
        ),  # 9H was turned down.
        (1, "9C TC JC QC KC", "call H,,9H", None, "move 3"),  # The dealer holds 9H.
        (2, "9C TC JC QC KC", "pass,alone H,9H", None, "move 3"),  # 9H was left dead.
        (1, "9C TC JC AH", "call H,,KH,QC", None, "holds AH, yet did not follow"),
        (1, "9C TC JC QC", "pass", None, "must have 5 cards, not 4"),
        (1, "9C TC JC QC 9H", "pass", None, "9H is given twice: in the hand and turned up"),
        (1, "9C TC JC QC KC", "call H,", "AC", "only for a dealer who has made one"),
        (3, "9C TC JC QC 9H", "call H,", "9C", "9C is given twice: as the discard and in play"),
        (3, "9C TC JC QC KC AC", "call H", None, "picked up 9H"),
        (3, "9C TC JC QC KC", "call H,", "AC", "picked up 9H"),
        # Three seats fail to follow clubs, and the kitty cannot hold the other five.
        (0, "JH JD AH KH", "call H,,AC,9S,TS,9D", None, "no deal agrees"),
    ],
)
def test_histories_that_no_deal_allows(seat, hand, history, discard, cause):
    with pytest.raises(EuchreError, match=cause):
        view_record(
            seat=seat,
            hand=hand,
            dealer=3,
            upcard="9H",
            discard=discard,
            rules=Rules(),
            history=[action or None for action in history.split(",")],
        )


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_hidden_cards_change_nothing_that_a_seat_is_shown(suits):
    rng = np.random.default_rng(0)
    env = euchre_v0.raw_env(suits=suits)
    env.reset()

    def shown(table, seat):
        env.table.states[:] = table.states
        agent = f"player_{seat}"
        return env.observe(agent), env.view(agent).to_json(), env.infos[agent], env.state()

    states_that_differ = 0
    for table in positions(200):
        for seat in range(4):
            *before, state = shown(table, seat)
            other = reshuffled(table, seat, rng)
            *after, other_state = shown(other, seat)
            np.testing.assert_equal(before, after)
            assert table.views(seat).records.tobytes() == other.views(seat).records.tobytes()
            states_that_differ += not np.array_equal(state, other_state)
    assert states_that_differ > 750


def test_the_observation_says_what_the_view_says():
    for table in positions(400, seed=1):
        view = table.view()
        observations, masks = table.views().observations()
        parts = decode(observations[0])
        team = view.seat % 2
        seats = [(view.seat + offset) % 4 for offset in range(4)]
        plays = [(seat, card) for seat, phase, card in view.history if phase == "play"]
        players = 4 - len(view.sitting_out)
        assert masks[0].sum() == len(view.legal)
        assert cards(parts["hand"]) == set(view.hand)
        assert cards(parts["discard"]) == {view.discard} - {None}
        assert cards(parts["trick"]) == {card for _, card in view.trick}
        assert parts["bids"].sum() == sum(phase == "bid" for _, phase, _ in view.history)
        for offset, seat in enumerate(seats):
            assert cards(parts["played_by"][offset]) == {c for s, c in plays if s == seat}
            assert ["CSDH"[s] for s in np.flatnonzero(parts["voids"][offset])] == view.voids[seat]
            assert parts["dealer"][offset] == (seat == view.dealer)
            assert parts["maker"][offset] == (seat == view.maker)
            assert parts["sitting_out"][offset] == (seat in view.sitting_out)
        for trick in range(5):
            played = plays[trick * players : (trick + 1) * players]
            assert cards(parts["played_in"][trick]) == {card for _, card in played}
        assert parts["tricks_won"][0].sum() == view.tricks_won[team]
        assert parts["points_needed"][1].sum() == 10 - view.score[1 - team]
        assert parts["defend_alone"] == view.rules.defend_alone


def test_a_table_prints_every_hand_and_a_view_only_its_own():
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=["call H", "9D", "JH"])
    for text in str(table), str(table.view(1)):
        assert "South called ♥" in text
        assert "> West  K♣ Q♣ J♣ 10♣ 9♣" in text
        assert "Trick 1: South J♥" in text
    assert "K♠" in str(table)
    assert "♠" not in str(table.view(1))


def test_a_short_request_gives_the_whole_view():
    for table in positions(150, seed=9):
        view = table.view()
        full = view.to_dict()
        names = ("seat", "hand", "dealer", "upcard", "history", "score", "rules")
        short = {name: full[name] for name in names}
        # An app that keeps one list of moves has the discard in it.
        moves = zip(view.history, table.history, strict=True)
        short["history"] = [[seat, phase, action] for (seat, phase, _), action in moves]
        derived = View.from_json(json.dumps(short))
        assert derived.seed != 0
        derived.seed = view.seed
        assert derived == view


def test_a_short_request_has_defaults_and_is_checked():
    request = {"seat": 0, "hand": ["JH", "JD", "AH", "KH", "QH"], "dealer": 3, "upcard": "9H"}
    with pytest.raises(EuchreError, match="lacks history"):
        View.from_json(json.dumps(request))
    view = View.from_json(json.dumps(request | {"history": []}))
    assert (view.score, view.rules, view.legal) == ([0, 0], Rules(), ["pass", "call H", "alone H"])
    assert View.from_json(json.dumps(request | {"history": [], "upcard": "9h"})) == view
    with pytest.raises(EuchreError, match="the view's round is 2"):
        View.from_json(json.dumps(request | {"history": [], "round": 2}))
    with pytest.raises(EuchreError, match="the view's history"):
        View.from_json(json.dumps(request | {"history": [[1, "bid", "pass"]]}))


def test_changing_a_list_of_legal_actions_changes_no_later_one():
    Table().legal.clear()
    assert Table().legal == Table().view().legal != []
