"""Rules for the first card of a trick.

Each rule takes the `better` and the `worse` card, and returns None unless it applies.
"""

from euchre_env._support.bits import size, to_list
from euchre_env.core.cards import POWER, RIGHT_BOWER, SUIT_WORDS
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.facts import Facts
from euchre_evaluation.coach.reasons.follows import too_low_cause, unguarded_trump
from euchre_evaluation.coach.reasons.throws import missed_void
from euchre_evaluation.coach.reasons.words import capitalized

# One suit counts as likelier to be trumped than another if the two chances differ by this much.
_CLEAR_DIFFERENCE = 0.15


def did_not_draw_trumps(facts: Facts, better: int, worse: int) -> Cause | None:
    if not facts.we_called or not facts.is_trump(better) or facts.is_trump(worse):
        return None
    if not facts.sampled_with(facts.opponents) & facts.all_trumps:
        return None
    maker = capitalized(facts.name_seat(facts.view.maker))
    text = f"{maker} called {SUIT_WORDS[facts.trump]}, so draw the opponents' trumps"
    side_cards = to_list(facts.hand & ~facts.all_trumps)
    side_winners = [card for card in side_cards if facts.is_boss(card)]
    if side_winners:
        at_risk = worse if worse in side_winners else side_winners[0]
        text += f" before they can trump {facts.name(at_risk)}"
    text += "."
    if facts.is_safe(better) and POWER[facts.trump, better] != RIGHT_BOWER:
        text += f" They cannot beat {facts.name(better)}."
    return Cause("did_not_draw_trumps", text)


def led_trump_to_makers(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.we_called or facts.is_trump(better) or not facts.is_trump(worse):
        return None
    if facts.sampled_with([facts.partner]) & facts.all_trumps:
        advice = "do not draw your partner's trumps for them"
    else:
        advice = f"keep {facts.name(worse)} for a later trick"
    text = f"They called {SUIT_WORDS[facts.trump]}, so {advice}."
    return Cause("led_trump_to_makers", f"{text} {_reason_to_keep(facts, worse)}".strip())


def led_trump_too_soon(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.is_trump(better) or not facts.is_trump(worse):
        return None
    if not facts.out_with(facts.opponents) & facts.all_trumps:
        text = "The opponents have no trumps left to draw."
        if facts.sampled_with([facts.partner]) & facts.all_trumps:
            text += " A trump lead may cost your partner one."
    elif size(facts.own_trumps) == 1:
        text = f"{capitalized(facts.name(worse))} is your last trump, so keep it for a later trick."
    else:
        text = _reason_to_keep(facts, worse)
    return Cause("led_trump_too_soon", text) if text else None


def _reason_to_keep(facts: Facts, trump: int) -> str:
    """A sentence on why not to lead `trump`, or nothing."""
    name = capitalized(facts.name(trump))
    if threats := facts.higher_sampled(trump, facts.opponents):
        return f"{name} can lose to {facts.name_highest(threats)} if you lead it."
    return f"{name} can wait, since no opponent can beat it." if facts.is_safe(trump) else ""


def did_not_cash_winner(facts: Facts, better: int, worse: int) -> Cause | None:
    higher = facts.higher_sampled(worse, facts.opponents)
    if not facts.is_winner(better) or not higher:
        return None
    strength = "no opponent can beat it" if facts.is_safe(better) else facts.boss_clause(better)
    return Cause(
        "did_not_cash_winner",
        f"{capitalized(strength)}, while {facts.name(worse)} can lose to "
        f"{facts.name_highest(higher)}.",
    )


def led_into_ruff(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.is_trump(worse):
        return None
    risk = facts.ruff_chance(facts.opponents, worse)
    better_risk = facts.ruff_chance(facts.opponents, better)
    if risk - better_risk < _CLEAR_DIFFERENCE:
        return None
    return Cause("led_into_ruff", _ruff_text(facts, facts.opponents, worse, better))


def missed_partners_ruff(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.is_trump(better) or facts.partner not in facts.later_seats:
        return None
    chance = facts.ruff_chance([facts.partner], better)
    worse_chance = facts.ruff_chance([facts.partner], worse)
    if chance - worse_chance < _CLEAR_DIFFERENCE:
        return None
    return Cause("missed_partners_ruff", _ruff_text(facts, [facts.partner], better, worse))


def _ruff_text(facts: Facts, seats: list[int], card: int, other: int) -> str:
    """Say that one of `seats` is likelier to be able to trump `card` than `other`."""
    for seat in seats:
        is_only_void = facts.shown_out(seat, card) and not facts.shown_out(seat, other)
        if is_only_void and facts.ruff_chance([seat], card):
            player = capitalized(facts.name_seat(seat))
            return f"{player} has no {facts.suit(card)}, and may trump {facts.name(card)}."
    player = "Your partner" if facts.partner in seats else "An opponent"
    text = f"{player} can trump {facts.name(card)} in {facts.ruff_chance(seats, card):.0%}"
    text += " of the likely deals"
    if not facts.is_trump(other):
        text += f", and {facts.name(other)} in {facts.ruff_chance(seats, other):.0%}"
    return text + "."


def led_too_low(facts: Facts, better: int, worse: int) -> Cause | None:
    return too_low_cause(facts, better, worse) if facts.outranks(better, worse) else None


def led_too_high(facts: Facts, better: int, worse: int) -> Cause | None:
    if not facts.outranks(worse, better):
        return None
    name = facts.name(worse)
    if facts.is_sure_trick(worse):
        text = f"{capitalized(name)} is sure to take a later trick, so start with a lower trump."
    elif threats := facts.higher_sampled(worse, facts.opponents):
        text = f"A lower {facts.one_of_suit(better)} may draw {facts.name_highest(threats)}, "
        text += f"which would beat {name}."
    else:
        return None
    return Cause("played_too_high", text)


LEAD_RULES = (
    did_not_draw_trumps,
    unguarded_trump,
    led_trump_to_makers,
    led_trump_too_soon,
    did_not_cash_winner,
    led_too_low,
    led_too_high,
    led_into_ruff,
    missed_partners_ruff,
    missed_void,
)
