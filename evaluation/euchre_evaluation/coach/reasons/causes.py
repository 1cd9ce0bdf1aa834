"""The causes of mistakes that have names, and the habit that each one stands for."""

from typing import NamedTuple

HABITS = {
    # Bids
    "called_too_light": "Calling too light",
    "passed_good_hand": "Passing a good hand",
    "passed_without_defence": "Passing with no defence",
    "wrong_suit": "Calling the wrong suit",
    "missed_loner": "Missing a loner",
    "needless_loner": "Going alone without the cards",
    "ignored_score": "Ignoring the score",
    # Leads
    "did_not_draw_trumps": "Not drawing trumps",
    "led_trump_to_makers": "Leading trumps into the makers",
    "led_trump_too_soon": "Leading a trump that should be kept",
    "did_not_cash_winner": "Not cashing a winner",
    "led_into_ruff": "Leading a suit that an opponent can trump",
    "missed_partners_ruff": "Not leading the suit that partner can trump",
    # Cards that follow a lead
    "trumped_partner": "Trumping partner's trick",
    "overtook_partner": "Overtaking partner",
    "ducked_trick": "Ducking a trick",
    "left_partner_exposed": "Not covering partner's weak card",
    "left_partner_on_lead": "Not taking the lead to cash a winner",
    "took_trick_too_soon": "Not leaving a trick to partner",
    # Any card
    "played_too_high": "Spending a high card where a low one would do",
    "played_too_low": "Playing too low",
    "unguarded_trump": "Unguarding a trump",
    "wasted_trump": "Throwing a trump away",
    "threw_wrong_suit": "Throwing the wrong suit",
    "missed_void": "Missing a void",
}
"""For each cause's identifier, the words for a player who often makes that mistake."""


class Cause(NamedTuple):
    """What a rule found."""

    identifier: str  # a key of `HABITS`
    text: str  # one or two whole sentences, addressed to the player
