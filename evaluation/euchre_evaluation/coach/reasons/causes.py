"""The causes of mistakes that have names, and the habit that each one stands for.

A reason's `cause` says what the worse of two moves does. It is None if no rule fits, as
docs/methods/coach.md#reasons explains.

- `called_too_light`: bids on too few trumps, bowers and side aces.
- `passed_good_hand`: passes with enough to bid.
- `passed_without_defence`: passes a weak hand that has no bower in a suit which the opponents may
  call.
- `wrong_suit`: bids a weaker suit, or does not wait for a stronger one in round two.
- `missed_loner`: does not go alone with a strong hand.
- `needless_loner`: goes alone with cards that can lose.
- `ignored_score`: scores as many points but wins fewer games, or goes alone for points that are not
  needed.
- `did_not_draw_trumps`: leads a side suit for the makers, while the opponents may hold trumps.
- `led_trump_to_makers`: leads a trump for the defenders.
- `led_trump_too_soon`: leads a trump for the makers that can wait, can lose or draws none.
- `did_not_cash_winner`: leads a card that can lose, and not the highest of a suit.
- `led_into_ruff`: leads a suit that an opponent is likelier to trump.
- `missed_partners_ruff`: does not lead the suit that the partner is likelier to trump.
- `trumped_partner`, `overtook_partner`: beats the partner's winning card.
- `ducked_trick`: leaves an opponent's card winning.
- `left_partner_exposed`: leaves the partner's card winning, although it can be beaten.
- `left_partner_on_lead`: does not take the partner's trick in order to lead a winner.
- `took_trick_too_soon`: beats an opponent's card that the partner may still beat.
- `played_too_high`, `played_too_low`: plays the higher or the lower of two cards of one suit.
- `unguarded_trump`: plays the low trump that protects a higher one.
- `wasted_trump`: discards a trump, or plays one that cannot win.
- `threw_wrong_suit`: throws a winner, a guard or a card of the more useful suit.
- `missed_void`: keeps the only card of a suit, and so cannot trump that suit.
"""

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
