"""Rules for a card that follows another seat's lead, where at least one choice would be winning.

Each rule takes the `better` and the `worse` card, and returns None unless it applies.
"""

from euchre_env._support.bits import bit, to_list
from euchre_env.core.engine import TRICKS_TO_MAKE
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.facts import Facts
from euchre_evaluation.coach.reasons.throws import guard_text
from euchre_evaluation.coach.reasons.words import capitalized


def beat_partner(facts: Facts, better: int, worse: int) -> Cause | None:
    if not _partner_is_winning(facts) or facts.beats_trick(better):
        return None
    partners_card = facts.view.winning_card
    state = "is already winning" if facts.is_safe(partners_card) else "is winning so far"
    is_ruff = facts.is_trump(worse) and not facts.is_trump(partners_card)
    return Cause(
        "trumped_partner" if is_ruff else "overtook_partner",
        f"{_partners(facts, partners_card)} {state}, {keep_clause(facts, worse)}.",
    )


def ducked_trick(facts: Facts, better: int, worse: int) -> Cause | None:
    if _partner_is_winning(facts) or facts.beats_trick(worse):
        return None
    their_card = facts.name(facts.view.winning_card)
    if not facts.is_safe(better):
        text = f"It beats {their_card}, which {facts.name(worse)} does not."
    elif facts.partner in facts.later_seats:
        text = f"It makes sure of the trick, while {facts.name(worse)} cannot beat {their_card}."
    else:
        text = f"It wins the trick, and {facts.name(worse)} gives it to them."
    return Cause("ducked_trick", f"{text} {_stakes(facts)}".strip())


def left_partner_exposed(facts: Facts, better: int, worse: int) -> Cause | None:
    if not _partner_is_winning(facts) or facts.beats_trick(worse):
        return None
    partners_card = facts.view.winning_card
    shut_out = facts.shut_out_by(better, partners_card)
    if not shut_out:
        return None
    return Cause(
        "left_partner_exposed",
        f"{_partners(facts, partners_card)} can still lose to "
        f"{facts.name_lowest(shut_out)}, which {facts.name(better)} beats.",
    )


def left_partner_on_lead(facts: Facts, better: int, worse: int) -> Cause | None:
    if not _partner_is_winning(facts) or facts.beats_trick(worse) or not facts.is_safe(better):
        return None
    winners = [card for card in to_list(facts.hand & ~bit(better)) if facts.is_winner(card)]
    if not winners:
        return None
    winner = max(winners, key=facts.is_trump)
    return Cause(
        "left_partner_on_lead",
        f"Taking your partner's trick lets you lead {facts.name(winner)} next, "
        f"and {facts.boss_clause(winner)}.",
    )


def unguarded_trump(facts: Facts, better: int, worse: int) -> Cause | None:
    """This rule serves for leads too."""
    guarded = facts.guarded_by(worse)
    if guarded is None or not facts.is_trump(worse) or facts.is_trump(better):
        return None
    return Cause("unguarded_trump", guard_text(facts, worse, guarded))


def took_trick_too_soon(facts: Facts, better: int, worse: int) -> Cause | None:
    if facts.beats_trick(better) or facts.partner not in facts.later_seats:
        return None
    their_card = facts.view.winning_card
    if not facts.sampled_beaters([facts.partner], their_card):
        return None
    return Cause(
        "took_trick_too_soon",
        f"Your partner has yet to play and may beat {facts.name(their_card)}, "
        f"{keep_clause(facts, worse)}.",
    )


def played_too_high(facts: Facts, better: int, worse: int) -> Cause | None:
    if not facts.beats_trick(better) or not facts.outranks(worse, better):
        return None
    if not facts.is_safe(better):
        enough = f"It beats {facts.name(facts.view.winning_card)} too"
    else:
        enough = "No opponent can beat it in this trick"
    return Cause("played_too_high", f"{enough}, {keep_clause(facts, worse)}.")


def played_too_low(facts: Facts, better: int, worse: int) -> Cause | None:
    if not facts.beats_trick(worse) or not facts.outranks(better, worse):
        return None
    return too_low_cause(facts, better, worse)


def too_low_cause(facts: Facts, better: int, worse: int) -> Cause | None:
    """The cause, if an opponent may beat `worse` with a card that `better` would have beaten."""
    shut_out = facts.shut_out_by(better, worse)
    if not shut_out:
        return None
    text = f"{capitalized(facts.name(worse))} can lose to {facts.name_lowest(shut_out)}, "
    if not facts.is_safe(better):
        text += f"which {facts.name(better)} beats."
    else:
        text += f"and no opponent can beat {facts.name(better)} in this trick."
    return Cause("played_too_low", text)


def keep_clause(facts: Facts, card: int) -> str:
    """The end of a sentence that has said why `card` is not needed now."""
    if facts.is_sure_trick(card):
        return f"and {facts.name(card)} is sure to take a later trick"
    return f"so keep {facts.name(card)} for a later trick"


def _partner_is_winning(facts: Facts) -> bool:
    return bool(facts.view.winning_seat == facts.partner)


def _partners(facts: Facts, card: int) -> str:
    return f"Your partner's {facts.name(card).removeprefix('the ')}"


def _stakes(facts: Facts) -> str:
    """What this trick decides, or nothing if it decides nothing yet."""
    one_short = TRICKS_TO_MAKE - 1
    if facts.their_tricks == one_short:
        if facts.we_called:
            return "One more trick for them and you are euchred."
        return "One more trick for them makes their call."
    if facts.our_tricks == one_short:
        return (
            "One more trick makes your call." if facts.we_called else "One more trick euchres them."
        )
    if facts.we_called and facts.our_tricks >= TRICKS_TO_MAKE and not facts.their_tricks:
        return "You need every trick for a march."
    if not facts.we_called and facts.their_tricks and not facts.our_tricks:
        return "You need one trick to stop their march."
    return ""


FOLLOW_RULES = (
    beat_partner,
    ducked_trick,
    left_partner_exposed,
    left_partner_on_lead,
    unguarded_trump,
    took_trick_too_soon,
    played_too_high,
    played_too_low,
)
