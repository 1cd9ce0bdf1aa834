"""Typed positions, the judge's verdicts and summaries."""

import re

import pytest

from euchre_agents import Playout, make
from euchre_app.web.game import GameInProgress, Setup
from euchre_env import EuchreError, GameRecord, Rules, Table, Views
from euchre_env.records import RecordedDeal
from euchre_evaluation import advise, review, summarize
from euchre_evaluation.coach.deal_summary import summarize_deal
from euchre_evaluation.coach.decision import judge_decision
from euchre_evaluation.coach.judge import Judge
from euchre_evaluation.coach.move_parser import parse_place
from euchre_evaluation.coach.position import place_of, read_position
from tests.helpers import SOUTH_MARCHES, play_out, positions

HAND = "JH 9H AS 10s 9d"


def read(history, place=4, hand=HAND, **rules):
    return read_position(hand, "AH", place, history, (0, 0), Rules(**rules))


def test_any_position_can_be_typed():
    for table in positions(400):
        view = table.view()
        moves = zip(view.history, table.history, strict=True)
        known = [
            action for (seat, phase, _), action in moves if phase != "discard" or seat == view.seat
        ]
        score = view.score[::-1] if view.seat % 2 else view.score
        place = place_of(view.seat, view.dealer)
        typed = read_position(
            table.deal.hands[view.seat], view.upcard, place, ", ".join(known), score, view.rules
        )
        seen = Views(typed.record)[0]
        assert seen.hand == view.hand
        assert seen.legal == view.legal
        assert seen.discard == view.discard
        assert typed.history == known


@pytest.mark.parametrize(
    "history",
    [
        "pass, pass, pass, pick up, 10s, 9c, 10d, jc",
        "Pass Pass Pass Pick it up; discard 10♠ / 9♣ 10♦ J♣",
        "p p p call hearts\nTS\n9 C,TD,JC.",
        "passed, passes, pass, PICKUP, ten of spades, nine of clubs, 10 of diamonds, jack of clubs",
        "['pass', 'pass', 'pass', 'call H', 'TS', '9C', 'TD', 'JC']",
        "pass - pass - pass - pick-up - 10s - 9c - 10d - jc",
    ],
)
def test_a_history_as_people_type_it(history):
    assert read(history).history == ["pass"] * 3 + ["call H", "TS", "9C", "TD", "JC"]


@pytest.mark.parametrize(
    ("history", "last"),
    [
        *(
            (f"p p p {bid}", "alone H")
            for bid in ("alone", "go alone", "pick up alone", "order, alone", "hearts alone")
        ),
        ("p p p p p p p call spades alone", "alone S"),
        ("p p p turn it down p p p next", "call D"),
    ],
)
def test_bids_as_people_type_them(history, last):
    assert read(history, place=1).history[-1] == last


TAKE_OVER = {"dealer_may_take_over": True}
DEFEND = {"defend_alone": True}


@pytest.mark.parametrize("comma", [", ", " "])
@pytest.mark.parametrize(
    ("rules", "place", "history", "actions"),
    [
        ({}, 1, "pass, order, pick up", "pass, call H"),
        ({}, 4, "pass, order, pick up", "pass, call H"),
        ({}, 4, "call hearts, picks it up, 9d, 9c, tc, jc", "call H, 9D, 9C, TC, JC"),
        ({}, 1, "order, alone, pick up", "alone H"),
        ({}, 1, "p, p, p, order, pick up, alone", "pass, pass, pass, alone H"),
        ({"canadian_loner": True}, 1, "pass, order, alone", "pass, alone H"),
        (TAKE_OVER, 1, "order, takes over", "call H, alone H"),
        (TAKE_OVER, 1, "call H, alone H", "call H, alone H"),
        (TAKE_OVER, 1, "order, takes over, pick up", "call H, alone H"),
        (TAKE_OVER, 1, "order, pick up, alone", "call H, alone H"),
        (TAKE_OVER, 1, "order, pick up", "call H, pass"),
        (TAKE_OVER, 1, "order, pass, pick up", "call H, pass"),
        (TAKE_OVER, 1, "order alone", "alone H"),
        (TAKE_OVER, 1, "order (alone)", "alone H"),
        (DEFEND, 1, "order, alone, defend alone", "alone H, alone H"),
        (DEFEND, 1, "order alone, alone", "alone H, alone H"),
        (DEFEND, 1, "order alone, pick up, pass, defends alone", "alone H, pass, alone H"),
        (TAKE_OVER | DEFEND, 1, "order, takes over, defend alone", "call H, alone H, alone H"),
    ],
)
def test_what_follows_a_call_reads_the_same_without_commas(rules, place, history, actions, comma):
    assert ", ".join(read(history.replace(", ", comma), place, **rules).history) == actions


def test_an_alone_after_a_comma_is_the_dealers_if_the_dealer_is_asked():
    assert read("order, alone", 1, **TAKE_OVER).history == ["call H", "alone H"]


@pytest.mark.parametrize("comma", [", ", " "])
@pytest.mark.parametrize(
    ("rules", "history", "reason"),
    [
        ({}, "order, takes over", "move 2 .* rule dealer_may_take_over"),
        (DEFEND, "takes over", "rule dealer_may_take_over"),
        ({}, "order, pick up, alone", "rule dealer_may_take_over"),
        ({}, "call H, alone H", "rule dealer_may_take_over"),
        ({}, "pass, order, defend alone", "move 3 .* rule defend_alone"),
        (TAKE_OVER, "pass, order, defend alone", "rule defend_alone"),
        ({}, "order alone, alone", "rule defend_alone"),
        (DEFEND, "pass, order, defend alone", "against a maker who goes alone"),
        (DEFEND, "defend alone", "against a maker who goes alone"),
        (DEFEND, "alone, pass, pass, defend alone", "bidding is over"),
        (DEFEND, "alone, 9c", "second seat is asked whether to defend alone"),
        (TAKE_OVER, "takes over", "only right after another seat orders up"),
        (TAKE_OVER, "order alone, takes over", "only right after another seat orders up"),
        (TAKE_OVER, "p, p, p, pick up, takes over", "only right after another seat orders up"),
        (TAKE_OVER, "order, takes over in spades", "hearts are already trump"),
        (TAKE_OVER, "order, jh", "asked whether to take over"),
        ({}, "order, order", "bidding is over"),
        ({}, "p, order alone, pick up", "the dealer sits out"),
        ({}, "p, p, p, p, call spades, pick up", "turned down"),
        ({}, "order, jh, pick up", "already picked"),
    ],
)
def test_what_cannot_follow_a_call_is_refused_without_commas_too(rules, history, reason, comma):
    with pytest.raises(EuchreError, match=reason):
        read(history.replace(", ", comma), 1, **rules)


def test_advice_says_who_did_what(capsys):
    history = "pass order takes over defend alone"
    rules = Rules(**TAKE_OVER, **DEFEND)
    advice = advise(HAND, "AH", 1, history=f"{history} as 9s", rules=rules, score=(3, 5), deals=2)
    answer = advice.to_dict()
    assert answer["maker"] == 4
    assert [(move["position"], move["phase"], move["action"]) for move in answer["moves"]] == [
        (1, "bid", "pass"),
        (2, "bid", "call H"),
        (4, "take_over", "alone H"),
        (4, "discard", None),
        (1, "defend", "alone H"),
        (1, "play", "AS"),
        (4, "play", "9S"),
    ]
    print(advice)
    assert capsys.readouterr().out.splitlines()[:3] == [
        "You are first seat and hold TS 9D 9H JH. The upcard is AH. Your team has 3 and theirs 5.",
        "Bidding: first seat (you) passes, second seat calls hearts, the dealer takes over and "
        "goes alone, the dealer picks up AH and discards a card, first seat (you) defends alone.",
        "Trick 1: first seat (you) AS, the dealer 9S.",
    ]


def test_bowers_by_name_and_places_in_words():
    assert read("order, left", place=2).history == ["call H", "JD"]
    words = "First", "2nd seat", "dealer's partner", " third ", "the Dealer", 4, "1"
    assert list(map(parse_place, words)) == [1, 2, 2, 3, 4, 4, 1]


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        ("pass, bingo", "move 2 of the history, 'bingo': write a card"),
        ("pass, 9c", "move 2 .* turn of second seat to bid"),
        ("call spades", "only hearts"),
        ("p p p p order", "hearts were turned down"),
        ("order, 9c", "move 2 .* your turn to discard, and you do not hold 9C"),
        ("order, 9d, pass", "bidding is over"),
        ("order, 9d, 9d", "9D was already discarded"),
        ("order, 9d, as", "AS is in your hand"),
        ("order, 9d, 9c, 9c", "9C was already played"),
        ("order, 9d, 9s, qs / ks", "the / after move 4 .* third seat has yet to play"),
        ("order, 9d, 9s, qs, ks, jh", "move 6 .* you must follow spades"),
        (
            "order, 9d, 9s, 9c, ks, as / 10s, js, qs",
            "move 9 .* second seat has failed to follow spades",
        ),
        ("p p p p call c, ah", "AH was turned up, and nobody took it"),
        ("pass", "ends on the turn of second seat"),
        ("pass, alone", "you sit out"),
        ("pass " * 8, "end of the hand"),
        ("pass " * 9, "move 9 .* already over"),
        ("pass " * 500, "limit"),
    ],
)
def test_an_impossible_history_gets_the_move_and_the_reason(history, reason):
    with pytest.raises(EuchreError, match=reason):
        read(history)


def test_advice_on_a_card_shows_what_plays_alike_and_keeps_its_margin():
    history = "pick up, 9d, ks, qs, js"
    options = advise("JH 9H AS 10s 9d", "AH", "dealer", history=f"p p p {history}").options
    assert [(option.action, option.tied) for option in options] == [("AS", True), ("TS", False)]
    assert 0.03 < max(o.points_ci[1] - o.points for o in options) <= 0.04
    options = advise("JH JD KS QS 9S", "AH", 1, history="order", deals=50).options
    lead = {option.action: option for option in options}
    assert [lead[card].alike for card in ("JH", "KS", "9S")] == [["JD"], ["QS"], []]
    assert lead["KS"].points == lead["QS"].points


def test_the_judges_own_game_has_hardly_a_mistake_under_another_seed():
    player = Judge(make("champion"), 100, seed=1)
    critic = Judge(make("champion"), 100, seed=2)
    verdicts = []
    for game in range(8):
        table = Table(seed=0, game=game)
        while not table.hand_is_over:
            action = table.legal[0]
            if len(table.legal) > 1:
                action = player.evaluate(table.views()).options[0].action
                verdicts.append(judge_decision(critic, table.views(), action, "Ann"))
            table.step(action)
    assert sum(verdict.win_cost > 0 for verdict in verdicts) > 0.05 * len(verdicts)
    assert sum(verdict.mistake for verdict in verdicts) < 0.02 * len(verdicts)


def test_the_hint_the_verdict_and_the_review_never_disagree():
    game = GameInProgress(Setup(["heuristic"] * 3, rules={"dealer_may_take_over": True}, seed=5))
    hints = []
    for follow in (True, False):
        while not game.state()["result"]:
            if not game.state()["legal"]:
                game.advance()
                continue
            options = game.hint()["options"]
            if len(options) > 1:
                hints.append(options)
            game.act(options[0 if follow else -1]["action"])
        verdict = game.costliest_move()
        assert (verdict is None) == follow
        game.next_hand()
    deals = review(game.finished_hands()).to_dict(0)["deals"]
    own = [
        sorted((d for d in deal["decisions"] if d["seat"] == 0), key=lambda d: d["move"])
        for deal in deals
    ]
    assert [decision["options"] for deal in own for decision in deal] == hints
    assert verdict | {"deal": 1} in own[1]


def game_of(tables, players):
    deals = [RecordedDeal.of(table, number) for number, table in enumerate(tables)]
    return GameRecord("", players, tables[0].rules, deals, tables[-1].score)


def test_a_mistake_has_a_reason_and_the_summary_adds_games_up():
    blunder = play_out(
        Table(deal=SOUTH_MARCHES, dealer=3, history=["pass", "alone H"]), make("club")
    )
    names = ["Ann", "Bo", "Cy", "Di"]
    first = review(game_of([blunder], names), deals=60)
    wests = first.worst_first(1)[0]
    assert (wests.played, wests.kind, wests.mistake) == ("alone H", "bid", True)
    assert re.match(r"Pass\. You have no trumps .* euchred .* if you go alone", wests.reason)

    ann, bo, *_ = summarize([first])
    assert (bo.lost_in_bids, bo.margin, bo.luck) == (wests.cost, -2, -ann.luck)
    lost = [
        sum(d.cost for d in first.worst_first() if d.mistake and d.seat % 2 == t) for t in (0, 1)
    ]
    assert ann.luck == pytest.approx(2 + lost[0] - lost[1])
    swapped = review(game_of([blunder], names[::-1]), deals=60)
    twice = {total.player: total for total in summarize([first, swapped])}
    assert (twice["Bo"].games, twice["Bo"].margin) == (2, 0)
    assert twice["Cy"].lost_in_bids >= wests.cost
    assert summarize([review(game_of([blunder], ["x"] * 4), deals=2)])[1].player == "x (West)"


def test_a_deal_summary_agrees_with_the_table():
    finish = Playout("novice")
    endings = set()
    for table in map(finish, positions(400)):
        summary = summarize_deal(RecordedDeal.of(table, 0))
        view = table.view()
        won = [sum(trick.winner % 2 == team for trick in summary.tricks) for team in (0, 1)]
        assert (summary.maker, summary.trump, won) == (view.maker, view.trump, view.tricks_won)
        for trick in summary.tricks:
            assert all(card in summary.hands[seat] for seat, card in trick.plays)
        assert list(map(len, summary.hands)) == [5] * 4
        taken = None if view.maker is None else won[view.maker % 2]
        words = {None: "Thrown in", 3: "made it", 4: "made it", 5: "march"}.get(taken, "euchred")
        assert summary.result.endswith(words)
        endings.add(words)
    assert len(endings) >= 3
