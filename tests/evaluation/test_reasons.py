"""The coach's causes: where each applies, where it nearly does, and that it is true."""

import re
from itertools import permutations

import numpy as np
import pytest

from euchre_agents.search.beliefs import uniform_belief
from euchre_agents.search.position import Position
from euchre_env import Rules, Views
from euchre_env.core.actions import action_id
from euchre_env.core.cards import BEATERS, CARD_NAMES, SUIT_LETTERS, SUIT_OF, SUIT_WORDS
from euchre_env.render.text import pretty
from euchre_evaluation.coach.position import read_position
from euchre_evaluation.coach.reasons import causes
from euchre_evaluation.coach.reasons.bids import ignored_score
from euchre_evaluation.coach.reasons.causes import HABITS
from euchre_evaluation.coach.reasons.explanation import find_cause
from tests.helpers import positions

# A position is a hand, the upcard, the place at the table and the history.
THEY_CALL = "p p p order"  # for the first and third seats


def cause_at(position, better, worse, score=(0, 0), **rules):
    hand, upcard, place, history = position
    records = read_position(hand, upcard, place, history, score, Rules(**rules)).record
    assert {better, worse} <= set(Views(records)[0].legal)
    belief = uniform_belief(Position(records), 400, 0, seed=0)
    return find_cause(records[0], belief, action_id(better), action_id(worse))


# Each case has the position, the better and the worse action, the cause, and part of its text.
# A case that follows another differs from it in one fact, and so gets other words or no cause.
CASES = [
    # Bids
    (("9C TC 9S TS 9D", "JH", 1, ""), "pass", "call H", "called_too_light",
     "You have no trumps and no side aces. Ordering gives the dealer the right bower."),
    (("9C TC 9S TS JD", "JH", 2, "p"), "pass", "call H", "called_too_light",
     r"You have only one trump \(the left bower\) and no side aces.$"),
    (("9C TC 9S TS 9D", "JH", 4, "p p p"), "pass", "call H", "called_too_light",
     r"With the upcard you have only one trump \(the right bower\)"),
    (("JH JD AH AS 9C", "9H", 1, ""), "pass", "call H", None, ""),
    (("JH AH 9H AS 9C", "TH", 2, "p"), "call H", "pass", "passed_good_hand",
     "three trumps with the right bower, and one side ace. Your partner picks up the 10♥"),
    (("JH AH 9H AS 9C", "TH", 3, "p p"), "call H", "pass", "passed_good_hand",
     "one side ace. That is enough"),
    (("TD 9H 9S TS 9C", "TH", 1, "p p p p"), "call D", "pass", "passed_without_defence",
     "they may call clubs or spades, in which you have no bower. Diamonds are next"),
    (("TD 9H 9S TS 9C", "TH", 2, "p p p p p"), "call D", "pass", "passed_without_defence",
     "no bower.$"),
    (("TD 9H JS TS 9C", "TH", 1, "p p p p"), "call D", "pass", None, ""),
    (("TD KS QS TS 9S", "TH", 1, "p p p p"), "call D", "pass", "passed_without_defence",
     "may call clubs, in"),
    (("TD 9D 9S TS 9C", "TH", 1, ""), "call H", "pass", None, ""),
    (("AS KS QS TC 9C", "9D", 1, "p p p p"), "call C", "call S", None, ""),
    (("TD 9H 9S TS 9C", "TH", 4, "p p p p p p p"), "call D", "pass", None, ""),
    (("JD 9D KS QS TS", "9H", 1, "p p p p"), "call D", "call S", "wrong_suit",
     "In diamonds you have two trumps with the right bower, and no side aces. "
     "In spades you have three trumps with no bower"),
    (("TC 9D KS QS TS", "9H", 1, "p p p p"), "call C", "call S", None, ""),
    (("JH JD AD KD 9C", "9H", 1, ""), "pass", "call H", "wrong_suit", "Wait for diamonds"),
    (("JH JD AH AS 9C", "9H", 1, ""), "alone H", "call H", "missed_loner",
     "Alone, a march is worth 4 points rather than 2"),
    (("QH 9D TD KS 9C", "9H", 1, ""), "alone H", "call H", None, ""),
    (("JD AH KH AS 9C", "9H", 1, ""), "call H", "alone H", "needless_loner",
     "You lack the right bower and would play with one side card that"),
    (("JD AH KH AS 9C", "JH", 2, "p"), "call H", "alone H", "needless_loner",
     "You would play with one side card that"),
    (("JD AH KH AS 9C", "JH", 4, "p p p"), "call H", "alone H", None, ""),
    # Discards
    (("AH KH KC 9S TS", "9H", 4, "order"), "KC", "9S", "missed_void", "your only club"),
    (("AH KH KC 9S TD", "9H", 4, "order"), "KC", "9S", None, ""),
    (("AH KH KC 9S TS", "9H", 4, "order"), "9S", "9H", "wasted_trump", "the 9♥ beats every card"),
    (("AH KH KC 9S TS", "9H", 4, "order"), "9H", "9S", None, ""),
    (("AH KH AC 9S TS", "9H", 4, "order"), "9S", "AC", "threw_wrong_suit", "Keep the A♣, since"),
    # Leads
    (("JH AH 9H AS 9C", "TH", 1, "order"), "JH", "AS", "did_not_draw_trumps",
     "You called hearts, so draw the opponents' trumps before they can trump the A♠.$"),
    (("JH JD 9H KS 9C", "TH", 1, "p p order"), "JD", "KS", "did_not_draw_trumps",
     "Your partner called hearts, so draw the opponents' trumps. They cannot beat the left bower"),
    (("JH AH 9H KS 9C", "TH", 1, "order"), "AH", "KS", "did_not_draw_trumps", "trumps.$"),
    (("JH AH 9H AS 9C", "TH", 1, THEY_CALL), "AS", "9H", "led_trump_to_makers",
     "They called hearts, so do not draw your partner's trumps"),
    (("JH QC 9H AS 9C", "TH", 1, f"{THEY_CALL} jh qh 9s th"), "AS", "9H", "led_trump_to_makers",
     "They called hearts, so keep the 9♥"),
    (("AC KC QS 9D TD", "TH", 1, f"{THEY_CALL} ac 9c tc 9s"), "KC", "QS",
     "missed_partners_ruff", "K♣"),
    (("JH AH 9H AS 9C", "TH", 1, "order"), "AS", "9H", "led_trump_too_soon",
     "The 9♥ can lose to the left bower"),
    (("JH JD AH KH 9C", "TH", 1, "order / jh 9h qh th"), "9C", "JD", "led_trump_too_soon",
     "The opponents have no trumps left to draw.$"),
    (("JH JD AH KH 9C", "TH", 1, "order / jh 9h 9s th"), "9C", "JD", "led_trump_too_soon",
     "The left bower can wait"),
    (("JD 9H AS KS 9C", "TH", 1, "order"), "AS", "9H", "unguarded_trump",
     "The 9♥ guards the left bower, which would otherwise fall if an opponent leads the right"),
    (("JD 9H QH KS AS", "TH", 1, "order"), "AS", "9H", "led_trump_too_soon", "can lose"),
    (("9H AS KC QC 9D", "TH", 1, THEY_CALL), "AS", "KC", "did_not_cash_winner",
     "No other player has a higher spade to play, while the K♣ can lose to the A♣"),
    (("9H KS KC QC QS", "TH", 1, THEY_CALL), "KS", "KC", None, ""),
    (("AS KS QS JS AC", "TH", 1, THEY_CALL), "AC", "AS", "led_into_ruff",
     r"An opponent can trump the A♠ in \d+% of the likely deals, and the A♣ in \d+%"),
    (("AS KS KC 9H AC", "TH", 1, THEY_CALL), "AC", "AS", None, ""),
    (("AS KS KC 9C 9D", "TH", 1, f"{THEY_CALL} as 9s td ts"), "KS", "9D", "did_not_cash_winner",
     "spade"),
    (("AS 9S KC 9C 9D", "TH", 1, f"{THEY_CALL} as qs td ts"), "9S", "9C", "missed_partners_ruff",
     "Your partner has no spades, and may trump the 9♠"),
    (("JH AH 9H AS 9C", "TH", 1, "order"), "9H", "AH", "played_too_high",
     "A lower trump may draw the left bower"),
    # Following
    (("JD JH 9C TC 9D", "TH", 4, "p order 9d / 9s as ts"), "9C", "JD", "trumped_partner",
     "Your partner's A♠ is already winning, and the left bower is sure to take a later trick"),
    (("JD QH 9C TC 9D", "TH", 4, "p order 9d / 9s as ts"), "9C", "JD", "trumped_partner",
     "already winning, so keep the left bower"),
    (("JD QH 9C TC 9D", "TH", 3, "order / as 9s"), "9C", "JD", "trumped_partner", "winning so far"),
    (("AS 9S 9C TC 9D", "TH", 4, "p order 9d / js ks ts"), "9S", "AS", "overtook_partner", "K♠"),
    (("AS 9S 9C TC 9D", "TH", 4, "p order 9d / js ts ks"), "AS", "9S", "ducked_trick",
     "It wins the trick, and the 9♠ gives it to them.$"),
    (("AS 9S 9C TC 9D", "TH", 2, "order / ks"), "AS", "9S", "ducked_trick",
     "It beats the K♠, which the 9♠ does not.$"),
    (("JH 9C TC 9D TD", "TH", 2, "order / ks"), "JH", "9D", "ducked_trick", "makes sure"),
    (("9H 9C TC 9D TD", "TH", 2, "order / ac 9c qc jc / kc tc 9s ts / as"), "9H", "9D",
     "ducked_trick", "One more trick for them makes their call"),
    (("AS 9S 9C TC 9D", "TH", 3, "order / qs ts"), "AS", "9S", "left_partner_exposed",
     "Your partner's Q♠ can still lose to the K♠, which the A♠ beats"),
    (("AS 9S 9C TC 9D", "TH", 3, "order / ks ts"), "AS", "9S", None, ""),
    (("AS 9S JH TC 9D", "TH", 4, "p order 9d / js ks ts"), "AS", "9S", "left_partner_on_lead",
     "lets you lead the right bower next"),
    (("AS 9S QH TC 9D", "TH", 4, "p order 9d / js ks ts"), "AS", "9S", None, ""),
    (("QH 9C TC 9D TD", "TH", 2, "order / ks"), "9D", "QH", "took_trick_too_soon", "may beat"),
    (("QH 9C TC 9D TD", "TH", 3, "order / 9s ks"), "9D", "QH", None, ""),
    (("JH 9H 9C TC 9D", "TH", 4, "p order 9d / js ts ks"), "9H", "JH", "played_too_high",
     "No opponent can beat it in this trick"),
    (("JH 9H 9C TC 9D", "TH", 3, "order / 9s ks"), "9H", "JH", "played_too_high",
     "It beats the K♠ too"),
    (("JH 9H 9C TC 9D", "TH", 3, "order / 9s ks"), "JH", "9H", "played_too_low",
     "The 9♥ can lose to the 10♥, and no opponent can beat the right bower in this trick"),
    (("JH 9H 9C TC 9D", "TH", 4, "p order 9d / js ts ks"), "JH", "9H", None, ""),
    (("KC 9C QS TS TD", "TH", 2, "order / jh"), "TS", "9C", "threw_wrong_suit",
     "The 9♣ guards the K♣"),
    (("QC 9C QS TS TD", "TH", 2, "order / jh"), "TS", "9C", None, ""),
    (("KC 9C QS TS TD", "TH", 2, "order / jh"), "9C", "KC", "played_too_high",
     "Neither card beats the right bower, so keep the K♣, which is the higher.$"),
]  # fmt: skip


@pytest.mark.parametrize(("position", "better", "worse", "identifier", "words"), CASES)
def test_a_cause_is_named_only_where_its_facts_hold(position, better, worse, identifier, words):
    cause = cause_at(position, better, worse)
    assert (cause and cause.identifier) == identifier
    assert cause is None or re.search(words, cause.text), cause.text


def test_a_loner_is_needless_by_the_score_only_within_two_points_of_the_game():
    position = ("JH JD AH KH 9C", "9H", 1, "")
    assert "only two points" in cause_at(position, "call H", "alone H", score=(8, 0)).text
    assert cause_at(position, "call H", "alone H", score=(7, 0)).identifier == "needless_loner"
    assert cause_at(position, "call H", "alone H", score=(0, 8)).identifier == "needless_loner"
    assert cause_at(position, "alone H", "call H", lone_march_points=2) is None


def test_extra_points_are_no_reason_for_a_loner_if_the_game_needs_none():
    position = ("JH JD AH 9C TS", "9H", 1, "")
    assert cause_at(position, "alone H", "pass", score=(7, 9)).identifier == "missed_loner"
    assert cause_at(position, "alone H", "pass", score=(8, 9)).identifier == "passed_good_hand"


@pytest.mark.parametrize(
    ("passes", "score", "better", "worse", "fact"),
    [
        (0, (5, 8), "pass", "call H", "a euchre would give them the game"),
        (0, (5, 7), "pass", "call H", None),
        (0, (6, 0), "alone H", "call H", "a lone march would win the game"),
        (0, (5, 0), "alone H", "call H", None),
        (0, (9, 0), "call H", "pass", "three tricks would win"),
        (0, (8, 0), "call H", "pass", None),
        (4, (5, 6), "call D", "pass", "a lone march would give them the game"),
        (4, (5, 5), "call D", "pass", None),
        (4, (5, 8), "call D", "pass", None),
        (4, (5, 6), "alone D", "pass", None),
        (7, (5, 6), "call D", "pass", None),
    ],
)
def test_what_is_said_of_the_score_holds_at_that_score(passes, score, better, worse, fact):
    records = read_position(
        "JH JD AH 9C TS", "9H", passes % 4 + 1, "p " * passes, score, Rules()
    ).record
    cause = ignored_score(records[0], action_id(better), action_id(worse))
    assert cause.text.startswith(f"At {score[0]}-{score[1]}, {fact or 'the points for this hand'}")


def test_the_reference_describes_every_cause():
    _, described = causes.__doc__.split("\n- ", 1)
    assert set(re.findall(r"`(\w+)`", described)) == set(HABITS)


def test_the_cases_cover_every_cause():
    assert {case[3] for case in CASES} | {"ignored_score"} == {*HABITS, None}


CARD = r"the (\S+[♣♠♦♥]|left bower|right bower)"


class Worlds:
    """Checks a sentence against deals that fit a view, by the rules of the game alone."""

    def __init__(self, table, belief):
        self.view = table.view()
        self.trump = SUIT_LETTERS.index(self.view.trump)
        self.hands = belief.states["hands"]
        others = [(self.view.seat + step) % 4 for step in (1, 2, 3)]
        self.others = [seat for seat in others if seat not in self.view.sitting_out]
        self.opponents = [seat for seat in self.others if (seat - self.view.seat) % 2]
        self.later = [seat for seat in self.opponents if seat not in dict(self.view.trick)]

    def card(self, words):
        bowers = {"right bower": self.trump, "left bower": self.trump ^ 1}
        if words in bowers:
            return CARD_NAMES.index(f"J{SUIT_LETTERS[bowers[words]]}")
        return list(map(pretty, CARD_NAMES)).index(words)

    def held(self, seats):
        cards = int(np.bitwise_or.reduce(self.hands[:, seats], axis=None))
        return {card for card in range(24) if cards >> card & 1}

    def beats(self, card, other):
        return bool(BEATERS[self.trump, other] >> card & 1)

    def suit(self, card):
        suit = SUIT_OF[self.trump, card]
        return "trump" if suit == self.trump else SUIT_WORDS[suit][:-1]

    def unbeaten(self, card, seats):
        return not any(self.beats(other, card) for other in self.held(seats))

    def trick_leader(self):
        cards = [(seat, CARD_NAMES.index(card)) for seat, card in self.view.trick]
        best = cards[0]
        for play in cards[1:]:
            best = play if self.beats(play[1], best[1]) else best
        return best

    def claims(self, better, worse):
        """For each pattern, a function of its groups that says whether it is true."""
        card = self.card
        partner = (self.view.seat + 2) % 4
        own = [CARD_NAMES.index(name) for name in self.view.hand]
        we_called = self.view.maker % 2 == self.view.seat % 2

        def suits(seats):
            return set(map(self.suit, self.held(seats)))

        def partner_wins(name, state):
            is_safe = state == "winning so far" or self.unbeaten(card(name), self.later)
            return self.trick_leader() == (partner, card(name)) and is_safe

        def no_higher(suit):
            best = [held for held in own if self.suit(held) == suit]
            rivals = [other for other in self.held(self.others) if self.suit(other) == suit]
            return any(not any(self.beats(other, top) for other in rivals) for top in best)

        return {
            rf"{CARD} is sure to take": lambda name: (
                self.suit(card(name)) == "trump" and self.unbeaten(card(name), self.others)
            ),
            rf"{CARD} can lose to {CARD}": lambda weak, strong: (
                card(strong) in self.held(self.opponents) and self.beats(card(strong), card(weak))
            ),
            rf"{CARD}, which {CARD} beats": lambda low, high: self.beats(card(high), card(low)),
            r"partner's (.+?) is (already winning|winning so far)": partner_wins,
            r"It wins the trick": lambda: (
                self.beats(better, self.trick_leader()[1]) and self.unbeaten(better, self.later)
            ),
            r"gives it to them": lambda: (
                self.trick_leader()[0] in self.opponents
                and not self.beats(worse, self.trick_leader()[1])
                and (partner in dict(self.view.trick) or partner not in self.others)
            ),
            rf"no opponent can beat {CARD}": lambda name: self.unbeaten(card(name), self.later),
            r"^No opponent can beat it": lambda: self.unbeaten(better, self.later),
            r"no other player has a higher (\w+) to play": no_higher,
            r"draw the opponents' trumps": lambda: we_called and "trump" in suits(self.opponents),
            r"They called": lambda: not we_called,
            r"on your (left|right) has no (\w+)s\b": lambda side, suit: (
                suit not in suits([(self.view.seat + (1 if side == "left" else 3)) % 4])
            ),
            r"your only (\w+)": lambda suit: list(map(self.suit, own)).count(suit) == 1,
            r"your last trump": lambda: list(map(self.suit, own)).count("trump") == 1,
            r"One more trick for them": lambda: self.view.tricks_won[1 - self.view.seat % 2] == 2,
        }  # fmt: skip


def test_no_claim_about_the_cards_is_false_in_random_positions():
    patterns = set()
    checked = set()
    for table in positions(700, seed=1):
        if table.view().phase not in ("play", "discard"):
            continue
        records = table.views().records
        belief = uniform_belief(Position(records), 300, 0, seed=0)
        worlds = Worlds(table, belief)
        for better, worse in permutations(table.legal_ids, 2):
            cause = find_cause(records[0], belief, better, worse)
            for pattern, is_true in worlds.claims(better, worse).items():
                patterns.add(pattern)
                if cause and (match := re.search(pattern, cause.text, re.IGNORECASE)):
                    assert is_true(*match.groups()), (cause.text, str(table))
                    checked.add(pattern)
    assert checked == patterns
