"""A legal action in a player's words."""

from euchre_agents.candidates import is_bidding
from euchre_env.core.actions import ALONE, PASS
from euchre_env.core.cards import SUIT_OF, SUIT_WORDS
from euchre_env.core.state import DEFEND, DISCARD, TAKE_OVER, ViewRecord
from euchre_evaluation.coach.reasons.bids import suit_of
from euchre_evaluation.coach.reasons.words import card_words


def as_verb(view: ViewRecord, action: int) -> str:
    """Such as "order it up" or "trump with the 9♥". It may follow "if you"."""
    if is_bidding(view):
        verb, _ = _bid_words(view, action)
        return verb
    if view.phase == DISCARD:
        verb = "discard"
    elif not view.trick_size:
        verb = "lead"
    elif SUIT_OF[view.trump, action] == view.led_suit:
        verb = "play"
    elif SUIT_OF[view.trump, action] == view.trump:
        verb = "trump with"
    else:
        verb = "throw"
    return f"{verb} {card_words(action, view.trump)}"


def as_noun(view: ViewRecord, action: int) -> str:
    """Such as "the 9♣" or "going alone in hearts"."""
    if not is_bidding(view):
        return card_words(action, view.trump)
    _, noun = _bid_words(view, action)
    return noun


def _bid_words(view: ViewRecord, bid: int) -> tuple[str, str]:
    """A bid as a verb, and as a noun."""
    if bid == PASS:
        return "pass", "passing"
    if view.phase == DEFEND:
        return "defend alone", "defending alone"
    if view.phase == TAKE_OVER:
        return "take over and go alone", "taking over"
    suit = SUIT_WORDS[suit_of(bid)]
    if bid >= ALONE:
        return f"go alone in {suit}", f"going alone in {suit}"
    if view.bid_round == 2:
        return f"call {suit}", f"calling {suit}"
    if view.seat == view.dealer:
        return "pick it up", "picking it up"
    return "order it up", "ordering it up"
