"""Puts a reason together: what to do, then the cause, and then the figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from euchre_agents.candidates import is_bidding
from euchre_agents.search.beliefs import Belief
from euchre_env.core.actions import ALONE, PASS, action_id
from euchre_env.core.cards import SUIT_OF, SUIT_WORDS
from euchre_env.core.engine import result_is_certain
from euchre_env.core.state import DEFEND, DISCARD, PLAY, TAKE_OVER, ViewRecord
from euchre_evaluation.coach.judge import Evaluation, Option
from euchre_evaluation.coach.reasons.bids import BID_RULES, ignored_score, suit_of
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.example import Example, example_text, find_example
from euchre_evaluation.coach.reasons.facts import Facts
from euchre_evaluation.coach.reasons.figures import figures_text
from euchre_evaluation.coach.reasons.follows import FOLLOW_RULES
from euchre_evaluation.coach.reasons.leads import LEAD_RULES
from euchre_evaluation.coach.reasons.throws import THROW_RULES
from euchre_evaluation.coach.reasons.words import capitalized, card_words, listed

Situation = TypeVar("Situation", ViewRecord, Facts)
Rule = Callable[[Situation, int, int], Cause | None]


@dataclass(frozen=True)
class Explanation:
    """A reason in its three parts, which are whole sentences."""

    advice: str  # what to do, such as "Throw the 9♣."
    why: str
    figures: str = ""
    cause: str | None = None  # the identifier of the cause, if a rule named one
    example: Example | None = None  # the deal that `why` describes, if no rule fits

    def __str__(self) -> str:
        return f"{self.advice} {self.why} {self.figures}".strip()


def explain(evaluation: Evaluation, worse: Option) -> Explanation:
    """Why the best option is better than `worse`, which must win fewer games."""
    views = evaluation.views
    view = views.records[0]
    best = evaluation.options[0]
    advice = _advice_text(view, action_id(best.action))
    worse_words = _option_words(view, worse)
    figures = figures_text(views[0], best, worse, worse_words)
    if cause := _cause_of(evaluation, worse):
        return Explanation(advice, cause.text, figures, cause.identifier)
    example = find_example(evaluation, best, worse)
    why = example_text(example, views[0], [_option_words(view, best), worse_words])
    return Explanation(advice, why, figures, example=example)


def explain_best(evaluation: Evaluation) -> Explanation:
    """Why to take the best option, for a player who has not chosen yet.

    It is compared with the nearest option that would be a mistake and has a named cause. If none
    would be a mistake, the reason says so.
    """
    best, *others = evaluation.options
    if mistakes := [option for option in others if not option.tied]:
        if best.action.startswith("call"):
            # A player who is told to call wants to know first why not to pass.
            mistakes.sort(key=lambda option: option.action != "pass")
        named = (option for option in mistakes if _cause_of(evaluation, option))
        return explain(evaluation, next(named, mistakes[0]))

    view = evaluation.views.records[0]
    advice = _advice_text(view, action_id(best.action))
    different = [option for option in others if option.action not in best.alike]
    if not others:
        return Explanation(advice, "You have no other choice.")
    if view.phase == PLAY and result_is_certain(view):
        return Explanation(advice, "The points for this hand are settled, so any card will do.")
    if not different:
        return Explanation(advice, "Your choices are alike: no card that matters is between them.")

    ties = listed([_option_words(view, option) for option in different])
    verb = "is" if len(different) == 1 else "are"
    figures = capitalized(f"{ties} {verb} about as good, within the margin of error.")
    behind = (option for option in different if option.cost > 0 and option.win_cost > 0)
    cause = next(filter(None, (_cause_of(evaluation, option) for option in behind)), None)
    if cause is None:
        return Explanation(advice, figures)
    return Explanation(advice, cause.text, figures, cause.identifier)


def find_cause(view: ViewRecord, belief: Belief, better: int, worse: int) -> Cause | None:
    """The first rule that applies to two legal actions in `view`."""
    if is_bidding(view):
        return _first_cause(BID_RULES, view, better, worse)
    facts = Facts(view, belief)
    rules: Sequence[Rule[Facts]]
    if view.phase == DISCARD:
        rules = THROW_RULES
    elif not view.trick_size:
        rules = LEAD_RULES
    elif facts.beats_trick(better) or facts.beats_trick(worse):
        rules = FOLLOW_RULES
    else:
        rules = THROW_RULES
    return _first_cause(rules, facts, better, worse)


def _first_cause(
    rules: Sequence[Rule[Situation]], situation: Situation, better: int, worse: int
) -> Cause | None:
    causes = (rule(situation, better, worse) for rule in rules)
    return next(filter(None, causes), None)


def _cause_of(evaluation: Evaluation, option: Option) -> Cause | None:
    view = evaluation.views.records[0]
    better = action_id(evaluation.options[0].action)
    worse = action_id(option.action)
    cause = find_cause(view, evaluation.results.belief, better, worse)
    # The other rules speak of tricks and points, and this option is not behind in those.
    if option.cost <= 0 and (cause is None or cause.identifier != "ignored_score"):
        return ignored_score(view, better, worse)
    return cause


def _advice_text(view: ViewRecord, action: int) -> str:
    """An action as an instruction, such as "Order it up" or "Trump with the 9♥"."""
    if is_bidding(view):
        imperative, _ = _bid_words(view, action)
        return capitalized(f"{imperative}.")
    if view.phase == DISCARD:
        verb = "Discard"
    elif not view.trick_size:
        verb = "Lead"
    elif SUIT_OF[view.trump, action] == view.led_suit:
        verb = "Play"
    elif SUIT_OF[view.trump, action] == view.trump:
        verb = "Trump with"
    else:
        verb = "Throw"
    return f"{verb} {card_words(action, view.trump)}."


def _option_words(view: ViewRecord, option: Option) -> str:
    """An option as the subject of a sentence, such as "the 9♣" or "going alone in hearts"."""
    action = action_id(option.action)
    if not is_bidding(view):
        return card_words(action, view.trump)
    _, gerund = _bid_words(view, action)
    return gerund


def _bid_words(view: ViewRecord, bid: int) -> tuple[str, str]:
    """A bid as an imperative, and as a gerund."""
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
