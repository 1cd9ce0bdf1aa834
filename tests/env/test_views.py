import json

import numpy as np
import pytest

from euchre_env import CARD_NAMES, Deal, EuchreError, Table, View, Views, decode, euchre_v0
from tests.helpers import positions, reshuffled


def cards(row):
    return {CARD_NAMES[card] for card in np.flatnonzero(row)}


def test_a_view_as_json():
    deal = Deal(["9D JC AC KC 9S", "KD TS JS 9H TH", "QS TD AD JH KH", "QC TC KS AS QH"], "9C")
    table = Table(deal=deal, dealer=3, score=[4, 9], history=["call C", "QH", "9D", "KD"])
    view = json.loads(table.view().to_json())
    assert view.pop("rules")["stick_the_dealer"] is False
    assert isinstance(view.pop("seed"), int)
    assert view == {
        "version": 1, "seat": 2, "dealer": 3, "score": [4, 9], "phase": "play", "round": 1,
        "hand": ["QS", "TD", "AD", "JH", "KH"], "upcard": "9C", "discard": None, "trump": "C",
        "maker": 0, "sitting_out": [], "trick": [[0, "9D"], [1, "KD"]], "tricks_won": [0, 0],
        "voids": [[], [], [], []], "legal": ["TD", "AD"],
        "history": [[0, "bid", "call C"], [3, "discard", None],
                    [0, "play", "9D"], [1, "play", "KD"]],
    }  # fmt: skip
    assert table.view(3).discard == "QH"


def test_views_survive_json_and_back():
    for table in positions(300):
        for seat in range(4):
            view = table.view(seat)
            assert View.from_json(view.to_json()) == view
            rebuilt, original = Views.of([view]).observations(), table.views(seat).observations()
            np.testing.assert_equal(rebuilt, original)


def test_an_impossible_view_is_refused():
    view = Table().view()
    view.history = [(view.seat, "play", "JH")]
    with pytest.raises(EuchreError, match="move 1"):
        Views.of([view])


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_hidden_cards_change_nothing_that_a_seat_is_shown(suits):
    random, env = np.random.default_rng(0), euchre_v0.raw_env(suits=suits)
    env.reset()

    def shown(table, seat):
        env.table.states[:] = table.states
        agent = f"player_{seat}"
        return env.observe(agent), env.view(agent).to_json(), env.infos[agent], env.state()

    states_that_differ = 0
    for table in positions(200):
        for seat in range(4):
            *before, state = shown(table, seat)
            other = reshuffled(table, seat, random)
            *after, other_state = shown(other, seat)
            np.testing.assert_equal(before, after)
            assert table.views(seat).records.tobytes() == other.views(seat).records.tobytes()
            states_that_differ += not np.array_equal(state, other_state)
    assert states_that_differ > 750


def test_the_observation_says_what_the_view_says():
    for table in positions(400, seed=1):
        view = table.view()
        observations, masks = table.views().observations()
        parts, ours = decode(observations[0]), view.seat % 2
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
        assert parts["tricks_won"][0].sum() == view.tricks_won[ours]
        assert parts["points_needed"][1].sum() == 10 - view.score[1 - ours]
        assert parts["defend_alone"] == view.rules.defend_alone
