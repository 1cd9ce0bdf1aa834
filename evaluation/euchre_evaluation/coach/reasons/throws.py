"""Rules for which card to give up: the dealer's discard, or a card that cannot win its trick.

Each rule takes the `better` and the `worse` card, and returns None unless it applies.
"""

from euchre_env._support.bits import size
from euchre_env.core.cards import SUIT_WORDS
from euchre_env.core.state import DISCARD
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.facts import Facts
from euchre_evaluation.coach.reasons.words import capitalized, counted


def wasted_trump(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.is_trump(better) or not facts.is_trump(worse):
        return None
    if facts.view.phase == DISCARD:
        trumps = SUIT_WORDS[facts.trump]
        text = f"With {trumps} as trump, {facts.name(worse)} beats every card of the other suits."
    else:
        winner = facts.name(facts.view.winning_card)
        text = f"{capitalized(facts.name(worse))} cannot beat {winner}, so keep that trump."
    return Cause("wasted_trump", text)


def threw_higher_card(facts: Facts, better: int, worse: int) -> Cause | None:
    if not facts.outranks(worse, better):
        return None
    if facts.view.phase == DISCARD:
        text = f"{capitalized(facts.name(worse))} is the higher {facts.one_of_suit(worse)}."
    else:
        winner = facts.name(facts.view.winning_card)
        text = f"Neither card beats {winner}, so keep {facts.name(worse)}, which is the higher."
    if facts.is_boss(worse):
        text += f" {capitalized(facts.boss_clause(worse))}."
    return Cause("played_too_high", text)


def threw_winner(facts: Facts, better: int, worse: int) -> Cause | None:
    higher = facts.higher_sampled(better, facts.opponents)
    if not facts.is_boss(worse) or not higher:
        return None
    return Cause(
        "threw_wrong_suit",
        f"Keep {facts.name(worse)}, since {facts.boss_clause(worse)}. "
        f"{capitalized(facts.name(better))} can lose to {facts.name_highest(higher)}.",
    )


def missed_void(facts: Facts, better: int, worse: int) -> Cause | None:
    """This rule serves for leads too."""
    if facts.is_trump(better) or facts.is_trump(worse) or not facts.own_trumps:
        return None
    can_be_led = facts.sampled_with([*facts.opponents, facts.partner]) & facts.suit_cards(better)
    if not can_be_led or not facts.is_singleton(better) or facts.is_singleton(worse):
        return None
    return Cause(
        "missed_void",
        f"It is your only {facts.one_of_suit(better)}, so without it you can trump that suit. "
        f"After {facts.name(worse)} you still have to follow {facts.suit(worse)}.",
    )


def threw_guard(facts: Facts, better: int, worse: int) -> Cause | None:
    guarded = facts.guarded_by(worse)
    if guarded is None or guarded == better or facts.guarded_by(better) is not None:
        return None
    return Cause("threw_wrong_suit", guard_text(facts, worse, guarded))


def guard_text(facts: Facts, guard: int, guarded: int) -> str:
    higher = facts.name_highest(facts.higher_out(guarded))
    return (
        f"{capitalized(facts.name(guard))} guards {facts.name(guarded)}, "
        f"which would otherwise fall if an opponent leads {higher}."
    )


def kept_dead_suit(facts: Facts, better: int, worse: int) -> Cause | None:
    """A side card takes a trick from the opponents only if they have its suit to lead."""
    if facts.is_trump(better) or facts.is_trump(worse):
        return None
    seats = _seats_that_lead_only(facts, worse, better)
    if not seats or _seats_that_lead_only(facts, better, worse):
        return None
    return Cause(
        "threw_wrong_suit",
        f"{capitalized(facts.name_seat(seats[0]))} has no {facts.suit(better)} to lead, "
        f"but may still have a {facts.one_of_suit(worse)}.",
    )


def _seats_that_lead_only(facts: Facts, card: int, other: int) -> list[int]:
    """The opponents who may hold `card`'s suit, and cannot hold `other`'s."""
    return [
        seat
        for seat in facts.opponents
        if facts.sampled_with([seat]) & facts.suit_cards(card)
        and not facts.out_with([seat]) & facts.suit_cards(other)
    ]


def kept_weaker_card(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.is_trump(better) or facts.is_trump(worse):
        return None
    above_better = size(facts.higher_out(better))
    above_worse = size(facts.higher_out(worse))
    if not 0 < above_worse < above_better:
        return None
    above_worse_text = counted(above_worse, f"higher {facts.one_of_suit(worse)}")
    above_better_text = counted(above_better, f"higher {facts.one_of_suit(better)}")
    return Cause(
        "threw_wrong_suit",
        f"Keep {facts.name(worse)}: at most {above_worse_text} can be against it, "
        f"and up to {above_better_text} against {facts.name(better)}.",
    )


THROW_RULES = (
    wasted_trump,
    threw_higher_card,
    threw_winner,
    missed_void,
    threw_guard,
    kept_dead_suit,
    kept_weaker_card,
)
