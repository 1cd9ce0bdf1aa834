"""Hints: which moves they compare, and that what they say of the rollouts is true."""

import re

import numpy as np
import pytest

from euchre_agents import make
from euchre_env import Deal, Rules, Table
from euchre_env.core.cards import CARD_NAMES
from euchre_env.render.text import pretty
from euchre_evaluation import advise
from euchre_evaluation.coach.judge import Judge
from euchre_evaluation.coach.reasons.events import Comparison
from euchre_evaluation.coach.reasons.explanation import explain_best, explain_mistake
from euchre_evaluation.coach.reasons.figures import how_often_each
from tests.helpers import positions

SUITS = {"C": "clubs", "S": "spades", "D": "diamonds", "H": "hearts"}
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}
NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "nine": 9, "ten": 10}
OFTEN = (
    r"never|hardly ever|(?:nearly )?every time|about half the time|about \w+ times? in \w+"
    r"|[\d.]+%(?: of the time)?"
)
COMPARED = rf"(.+?) ({OFTEN}) if you (.+), but ({OFTEN}) if you (.+)\."
AFTER_A_PASS = rf"If you pass, (.+?) ({OFTEN}), and then (.+?) ({OFTEN})\."
CARD = r"\w+[♣♠♦♥]|(?:left|right) bower"


@pytest.mark.parametrize(
    ("position", "options", "reason"),
    [
        (
            ("JH JD TH QD AC", "9H", 1),
            {"score": (0, 4)},
            r"Pass\. If you pass, they call hearts about .*, and then you euchre them .*\. "
            r"Ordering it up costs .* going alone in hearts is about as good as passing\.",
        ),
        (
            ("TH 9H QD 9D AC", "KH", 2),
            {"score": (3, 0)},
            r"Order it up\. You have two trumps .* enough to bid on\. "
            r"It is close: passing is about as good as ordering it up\.",
        ),
        (
            ("JD TD 9D AS 9C", "KD", 1),
            {},
            r"Order it up\. You have three trumps .* Passing costs .* if you pass\b.*",
        ),
        (
            ("JH AH KH 9S 9C", "9H", 4),
            {"history": "p p p order"},
            r"Discard the 9[♠♣]\. [^♥]*the 9[♠♣] is (about|just) as good as [^♥]*",
        ),
        (
            ("JH AH AC 9S TD", "9H", 4),
            {"history": "p p p order"},
            r"Discard the (9♠|10♦)\. [^♥♣]* as good as [^♥♣]*",
        ),
    ],
)
def test_a_hint_compares_the_moves_that_a_player_would_consider(position, options, reason):
    assert re.fullmatch(reason, advise(*position, **options, deals=400).reason, re.IGNORECASE)


@pytest.mark.parametrize(
    ("higher", "lower", "words"),
    [
        (0.13, 0.0, ("13% of the time", "never")),
        (0.13, 0.004, ("13% of the time", "hardly ever")),
        (0.015, 0.004, ("1.5% of the time", "0.4%")),
        (0.996, 0.93, ("nearly every time", "93% of the time")),
        (1 - 1e-12, 0.93, ("every time", "93% of the time")),
    ],
)
def test_nothing_is_said_to_happen_0_or_100_percent_of_the_time(higher, lower, words):
    assert how_often_each(higher, lower) == words


@pytest.fixture(scope="module")
def evaluations():
    judge = Judge(make("champion"), 40)
    rules = [Rules(), Rules(dealer_may_take_over=True, defend_alone=True, stick_the_dealer=True)]
    tables = [table for table in positions(300, seed=4, rules=rules) if len(table.legal) > 1]
    # These hands show what the other seats call after a pass.
    for hand, upcard, passes in (("JH JD TH QD AC", "9H", 0), ("JH JD AH 9C AS", "9H", 1)):
        others = [card for card in CARD_NAMES if card not in (*hand.split(), upcard)]
        hands = [hand, *(others[start : start + 5] for start in (0, 5, 10))]
        tables.append(Table(deal=Deal(hands, upcard), dealer=3 - passes, history=["pass"] * passes))
    return [judge.evaluate(table.views()) for table in tables]


def test_every_mistake_has_a_short_reason_and_every_tie_is_told(evaluations):
    without_a_rule = 0
    for evaluation in evaluations:
        _, *others = evaluation.options
        hint = explain_best(evaluation)
        mistakes = [explain_mistake(evaluation, option) for option in others if not option.tied]
        without_a_rule += sum(mistake.cause is None for mistake in mistakes)
        assert all(mistake.why for mistake in mistakes)
        for reason in map(str, [hint, *mistakes]):
            assert len(set(re.findall(CARD, reason))) <= 10
        tells_of_tie = bool(re.search("as good as|are alike|any card will do", str(hint)))
        assert tells_of_tie == any(option.tied for option in others)
    assert without_a_rule > 2


def events_of(table, before, swapped):
    """All that a reason might say of a finished hand, worked out from its moves alone."""
    after = table.view()
    me = before.seat
    partner = (me + 2) % 4
    points = table.points[me % 2] - table.points[1 - me % 2]
    if after.maker is None:
        return set()
    events = {f"you gain {points} points", f"you lose {-points} points"}
    events.add("your side scores" if points > 0 else "they score")
    we_called = after.maker in (me, partner)
    taken = after.tricks_won[after.maker % 2]
    if taken < 3:
        events.add("you are euchred" if we_called else "you euchre them")
    if taken == 5:
        events.add("your side takes all five tricks" if we_called else "they take all five tricks")
    caller = {me: "you get to call", partner: "your partner calls"}.get(after.maker, "they call")
    events |= {f"{caller} trump", f"{caller} {SUITS[after.trump]}"}

    bowers = {f"J{after.trump}": "right bower", f"J{SAME_COLOUR[after.trump]}": "left bower"}
    moves = after.history
    plays = [(seat, swapped.get(card, card)) for seat, phase, card in moves if phase == "play"]
    size = len(plays) // 5
    for number in range(sum(before.tricks_won), 5):
        trick = plays[number * size :][:size]
        suits = {card: after.trump if card in bowers else card[1] for _, card in trick}
        led = suits[trick[0][1]]
        order = [f"{rank}{suit}" for suit in (led, after.trump) for rank in "9TJQKA"]
        order = [card for card in order if card not in bowers] + list(bowers)[::-1]
        winner, card = max(trick, key=lambda play: order.index(play[1]) if play[1] in order else -1)
        if winner == me:
            events.add(f"your {bowers.get(card, pretty(card))} takes a trick".lower())
            theirs = [bowers.get(card) for seat, card in trick if seat not in (me, partner)]
            if "left bower" in theirs:
                events.add("your right bower catches the left")
        elif winner == partner:
            events.add("your partner goes on to take a trick")
        if winner != me and suits[card] != led:
            events.add(
                f"{'your partner goes' if winner == partner else 'they go'} on to trump a trick"
            )
    return events


def play_again(evaluation, option):
    """The events of each of the judge's rollouts, which must end as they did for the judge."""
    belief = evaluation.results.belief
    # Cards that are alike share the rollouts of the one that is listed first.
    alike = (option.action, *option.alike)
    first = next(other.action for other in evaluation.options if other.action in alike)
    swapped = {first: option.action, option.action: first}
    hands = []
    for world, state in enumerate(belief.states):
        table = Table.from_state(state)
        table.step(first)
        evaluation.lineup.play(table.states, belief.agents[world : world + 1])
        ending = evaluation.results.endings[evaluation.rows[option.action], world]
        assert table.points == ending["points"].tolist()
        hands.append(events_of(table, evaluation.views[0], swapped))
    return hands


def assert_says(words, chance):
    exact = {"never": 0, "every time": 1}
    rough = {"hardly ever": 0, "nearly every time": 1, "about half the time": 0.5}
    if words in exact:
        assert chance == pytest.approx(exact[words], abs=1e-8)
    elif "%" in words:
        assert chance == pytest.approx(float(words.split("%")[0]) / 100, abs=0.00501)
    elif words in rough:
        assert chance == pytest.approx(rough[words], abs=0.0501)
    else:
        _, times, _, _, out_of = words.split()
        assert chance == pytest.approx(NUMBERS[times] / NUMBERS[out_of], abs=0.0501)


def names(words, action, trump):
    """Whether the words, such as "lead the left bower", are those of the action."""
    if action == "pass" or " " in action:
        is_alone = action.startswith("alone")
        suit_fits = SUITS.get(action[-1], "pass") in words or not re.search(
            r"(call|in) \w+s", words
        )
        return (
            (words == "pass") == (action == "pass") and ("alone" in words) == is_alone and suit_fits
        )
    bowers = {f"J{trump}": "right bower", f"J{SAME_COLOUR[trump]}": "left bower"}
    return words.endswith(bowers.get(action, pretty(action)))


def test_what_a_reason_says_of_the_rollouts_is_true_and_favours_the_better_move(evaluations):
    told = set()
    for evaluation in evaluations:
        best, *others = evaluation.options
        # Going alone is nearly always the worst bid, and would leave the other sentences untried.
        worst = max(others, key=lambda option: (not option.action.startswith("alone"), option.cost))
        if worst.tied:
            continue
        weights = evaluation.results.belief.weights
        trump = evaluation.views[0].trump
        hands = {option.action: play_again(evaluation, option) for option in (best, worst)}

        def chance(action, *events, hands=hands, weights=weights):
            return weights @ np.array([set(events) <= hand for hand in hands[action]])

        comparison = Comparison(evaluation, best, worst)
        for text in (comparison.event_text(), comparison.ending_text()):
            if match := re.fullmatch(AFTER_A_PASS, text):
                call, often, event, then_often = match.groups()
                assert_says(often, chance("pass", call))
                assert_says(then_often, chance("pass", call, event) / chance("pass", call))
                told.add(call.rsplit(" ", 1)[0])
            else:
                event, often, move, seldom, other_move = re.fullmatch(COMPARED, text).groups()
                event = event.lower()
                for words, how_often in ((move, often), (other_move, seldom)):
                    (action,) = (action for action in hands if names(words, action, trump))
                    assert_says(how_often, chance(action, event))
            is_bad = event.startswith(("they", "you are", "you lose"))
            gain = chance(best.action, event) - chance(worst.action, event)
            assert -gain > 0 if is_bad else gain > 0, text
            told.add(re.sub(CARD, "card", event))
    assert told >= {
        "they call",
        "you get to call",
        "you are euchred",
        "you euchre them",
        "they take all five tricks",
        "your side takes all five tricks",
        "your card takes a trick",
        "your card catches the left",
        "your partner goes on to take a trick",
        "your partner goes on to trump a trick",
        "they go on to trump a trick",
    }
