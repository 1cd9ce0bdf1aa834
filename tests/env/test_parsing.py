"""Parsing cards, actions, rules and scores as people type them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from euchre_app.commands.players import parse_score
from euchre_env import ACTION_NAMES, CARD_NAMES, EuchreError, Rules, action_id, parse_cards


@pytest.mark.parametrize(
    "text",
    [
        "JH TD",
        "jh,10d",
        " J♥  10♦ ",
        "J♥\ufe0f, 10♦\ufe0f",
        "JH10D",
        "j h; t d",
        "J♡\u00a0T♢",
        ["jh", "10D"],
    ],
)
def test_cards_as_people_type_them(text):
    assert [CARD_NAMES[card] for card in parse_cards(text)] == ["JH", "TD"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("JH jh", "JH is given twice"), ("8H", "8H"), ("HJ", "HJ"), ("110H", "1TH|110H")],
)
def test_bad_cards(text, cause):
    with pytest.raises(EuchreError, match=cause):
        parse_cards(text)


@pytest.mark.parametrize("text", ["alone H", "ALONE ♥", " alone  hearts\r"])
def test_actions_as_people_type_them(text):
    assert ACTION_NAMES[action_id(text)] == "alone H"


@pytest.mark.parametrize("action", [33, -1, 1.0, True, None, "call"])
def test_bad_actions(action):
    with pytest.raises(EuchreError, match="not an action"):
        action_id(action)


def test_rules_as_people_type_them():
    typed = ["Stick-The-Dealer = YES", "target_score=5", "euchre_penalty=makers-lose"]
    assert Rules.parse(typed) == Rules(True, 5, euchre_penalty="makers_lose")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["stick_the_dealer"], "NAME=VALUE"),
        (["stick=true"], "stick_the_dealer"),
        (["stick_the_dealer=maybe"], "true or false"),
        (["target_score=0"], "1 to 100"),
        (["target_score=5", "target_score=7"], "twice"),
    ],
)
def test_bad_rules(settings, cause):
    with pytest.raises(EuchreError, match=cause):
        Rules.parse(settings)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("-2 -4", (-2, -4)),
        ("\u22122 \u20134", (-2, -4)),
        ("2 -4", (2, -4)),
        ("-2--4", (-2, -4)),
        ("-2, -4", (-2, -4)),
        ("-2-4", (-2, 4)),
        ("-2 - 4", (-2, 4)),
    ],
)
def test_scores_below_zero(text, score):
    assert parse_score(text) == score


@given(st.text() | st.text("9TJQKA10CSDHcsdh♥ ,"))
def test_fuzzed_cards_are_read_faithfully_or_refused(text):
    with suppress(EuchreError):
        names = "".join(CARD_NAMES[card] for card in parse_cards(text))
        if text.isascii():
            assert names == "".join(filter(str.isalnum, text.upper())).replace("10", "T")


@given(st.sampled_from([*Rules().to_dict(), "x"]), st.text() | st.integers().map(str))
def test_fuzzed_rules_are_valid_or_refused(name, value):
    with suppress(EuchreError):
        rules = Rules.parse([f"{name}={value}"])
        assert Rules.of(rules.to_dict()) == rules
