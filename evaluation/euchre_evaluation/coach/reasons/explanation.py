"""Puts a reason together: what to do, then the cause, and then the figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from euchre_agents.candidates import candidates_of, is_bidding
from euchre_agents.search.beliefs import Belief
from euchre_env.core.actions import ALONE, action_id
from euchre_env.core.engine import result_is_certain
from euchre_env.core.state import DISCARD, PLAY, ViewRecord
from euchre_evaluation.coach.judge import Evaluation, Option
from euchre_evaluation.coach.reasons.bids import BID_RULES, ignored_score
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.events import Comparison
from euchre_evaluation.coach.reasons.example import Example, find_example
from euchre_evaluation.coach.reasons.facts import Facts
from euchre_evaluation.coach.reasons.figures import cost_text
from euchre_evaluation.coach.reasons.follows import FOLLOW_RULES
from euchre_evaluation.coach.reasons.leads import LEAD_RULES
from euchre_evaluation.coach.reasons.moves import as_noun, as_verb
from euchre_evaluation.coach.reasons.throws import THROW_RULES
from euchre_evaluation.coach.reasons.words import capitalized, listed

Situation = TypeVar("Situation", ViewRecord, Facts)
Rule = Callable[[Situation, int, int], Cause | None]


@dataclass(frozen=True)
class Explanation:
    """A reason in its three parts, which are whole sentences."""

    advice: str  # what to do, such as "Throw the 9♣."
    why: str
    figures: str = ""  # what the other move costs, and in a hint which moves tie
    cause: str | None = None  # the identifier of the cause, if a rule named one
    example: Example | None = None  # for a mistake that no rule fits: a deal played both ways

    def __str__(self) -> str:
        return " ".join(filter(None, (self.advice, self.why, self.figures)))


def explain_mistake(evaluation: Evaluation, mistake: Option) -> Explanation:
    """Why the best option is better than one that was chosen, which must not tie with it."""
    explanation = _compare(evaluation, mistake)
    if explanation.cause:
        return explanation
    return replace(explanation, example=find_example(evaluation, evaluation.options[0], mistake))


def explain_best(evaluation: Evaluation) -> Explanation:
    """Why to take the best option, for a player who has not chosen yet, and which options tie."""
    view = evaluation.views.records[0]
    advice = _advice_text(evaluation)
    if len(evaluation.options) == 1:
        return Explanation(advice, "You have no other choice.")
    if view.phase == PLAY and result_is_certain(view):
        return Explanation(advice, "The points for this hand are settled, so any card will do.")
    if not _alternatives(evaluation):
        return Explanation(advice, "Your choices are alike: no card that matters is between them.")

    # There may be nothing to say against a rival that ties.
    by_rival = (_compare(evaluation, rival) for rival in _rivals(evaluation) if rival.win_cost > 0)
    explanation = next((found for found in by_rival if found.why), Explanation(advice, ""))
    return replace(explanation, figures=f"{explanation.figures} {_ties_text(evaluation)}".strip())


def _rivals(evaluation: Evaluation) -> list[Option]:
    """The other options that a player would really consider, from the best down."""
    view = evaluation.views.records[0]
    rivals = _alternatives(evaluation)

    def narrowed(is_plausible: Callable[[int], bool]) -> list[Option]:
        return [rival for rival in rivals if is_plausible(action_id(rival.action))] or rivals

    if is_bidding(view):
        # A bidder asks first whether to bid at all, and only then whether to go alone.
        return narrowed(lambda bid: bid < ALONE)
    # Nobody thinks of throwing a trump, a winner or the higher card of a suit, if another will do.
    facts = Facts(view, evaluation.results.belief)
    rivals = narrowed(lambda card: not (facts.is_trump(card) and _is_thrown(facts, card)))
    rivals = narrowed(lambda card: not (facts.is_boss(card) and _is_thrown(facts, card)))
    is_candidate = candidates_of(evaluation.views.records)[0]
    return narrowed(lambda card: is_candidate[card])


def _alternatives(evaluation: Evaluation) -> list[Option]:
    """The options that differ from the best, in order. Cards that are alike appear once."""
    by_row: dict[int, Option] = {}
    for option in evaluation.options:
        by_row.setdefault(evaluation.rows[option.action], option)
    return list(by_row.values())[1:]


def _compare(evaluation: Evaluation, other: Option) -> Explanation:
    """Compare the best option with `other`, by a rule if one fits, and else by the rollouts."""
    advice = _advice_text(evaluation)
    comparison = Comparison(evaluation, evaluation.options[0], other)
    view = evaluation.views.records[0]
    cost = "" if other.tied else cost_text(other, as_noun(view, action_id(other.action)))
    cause = _cause_of(evaluation, other)
    if cause is None:
        return Explanation(advice, comparison.event_text(), cost)
    figures = "" if other.tied else f"{cost} {comparison.ending_text()}"
    return Explanation(advice, cause.text, figures, cause.identifier)


def _ties_text(evaluation: Evaluation) -> str:
    """The sentence that names the options that tie with the best, or nothing."""
    view = evaluation.views.records[0]
    best = evaluation.options[0]
    ties = [option for option in _alternatives(evaluation) if option.tied]
    actions = [option.action for option in ties] or best.alike
    if not actions:
        return ""
    names = listed([as_noun(view, action_id(action)) for action in actions])
    verb = "is" if len(actions) == 1 else "are"
    best_name = as_noun(view, action_id(best.action))
    if any(option.win_cost for option in ties):
        return f"It is close: {names} {verb} about as good as {best_name}."
    return capitalized(f"{names} {verb} just as good as {best_name} on the likely deals.")


def find_cause(view: ViewRecord, belief: Belief, better: int, worse: int) -> Cause | None:
    """The first rule that applies to two legal actions in `view`."""
    if is_bidding(view):
        return _first_cause(BID_RULES, view, better, worse)
    facts = Facts(view, belief)
    rules: Sequence[Rule[Facts]]
    if _is_thrown(facts, better) and _is_thrown(facts, worse):
        rules = THROW_RULES
    elif view.trick_size:
        rules = FOLLOW_RULES
    else:
        rules = LEAD_RULES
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
    if option.tied or option.cost > 0 or (cause and cause.identifier == "ignored_score"):
        return cause
    # The other rules speak of tricks and points, and this mistake is not behind in those.
    return ignored_score(view, better, worse)


def _is_thrown(facts: Facts, card: int) -> bool:
    """Whether the card is discarded, or played to a trick that it cannot win."""
    view = facts.view
    return bool(view.phase == DISCARD or (view.trick_size and not facts.beats_trick(card)))


def _advice_text(evaluation: Evaluation) -> str:
    best = action_id(evaluation.options[0].action)
    return capitalized(f"{as_verb(evaluation.views.records[0], best)}.")
