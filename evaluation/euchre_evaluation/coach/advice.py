"""Advice: what each legal action is worth in a position that a player describes."""

from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.errors import EuchreError, whole_number
from euchre_env.render.report import Report
from euchre_env.view import Views
from euchre_evaluation.coach.judge import Judge, Option
from euchre_evaluation.coach.move_parser import parse_place
from euchre_evaluation.coach.position import PastMove, past_moves, place_of, read_position
from euchre_evaluation.coach.reasons.explanation import explain_best
from euchre_evaluation.coach.reports import advice_report
from euchre_evaluation.matches.provenance import Result, identities

_MARGIN = 0.04  # the default half-width of each option's interval, in points
_MOST_DEALS = 22_000  # enough for that margin when a lone march and a euchre are equally likely


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """A position as it was read, and what each legal action is worth in it.

    Each of `moves` has the mover's `position`, the `phase` and the `action`, which is None for
    another seat's discard.
    """

    hand: list[str]  # your cards now
    upcard: str
    position: int  # yours: 1 is left of the dealer, and 4 is the dealer
    round: int
    phase: str
    trump: str | None
    maker: int | None  # the position that made trump
    history: list[str]  # the actions so far, as `advise` accepts them
    moves: list[PastMove]  # who did what
    score: list[int]  # your team's first
    deals: int  # the most that any option was played out on
    reason: str  # what to do, why, and the figures
    cause: str | None  # the identifier of the reason's cause, if it has a name
    options: list[Option]  # the best first

    def report(self) -> Report:
        return advice_report(self)


def advise(
    hand: str | Sequence[str],
    upcard: str,
    position: int | str,
    *,
    history: str | Sequence[str] | None = None,
    bid_round: int = 1,
    score: Sequence[int] = (0, 0),
    rules: Rules = DEFAULT_RULES,
    deals: int | None = None,
    judge: AgentLike = "champion",
    seed: int = 0,
    threads: int | None = None,
) -> Advice:
    """Estimate the value of each legal action after `history`.

    Without a history, everyone before you has passed in `bid_round`. `hand` is as it was dealt,
    position 1 is left of the dealer, and your team's `score` is first. By default each action is
    played out on as many `deals` as bring its points within ±0.04.
    """
    place = parse_place(position)
    rules = Rules.of(rules)
    passes = place - 1 + SEATS * (whole_number("round", bid_round, 1, 2) - 1)
    history = history or ["pass"] * passes
    text = history if isinstance(history, str) else ", ".join(map(str, history))
    records, actions = read_position(hand, upcard, place, text, score, rules)
    views = Views(records)
    view = views[0]
    threads = thread_count(threads)
    if view.round < bid_round:
        raise EuchreError("the history never leaves round one, so leave the round out")

    most_deals = _MOST_DEALS if deals is None else deals
    margin = _MARGIN if deals is None else 0
    with open_agents(judge) as (network,):
        evaluation = Judge(network, most_deals, seed).evaluate(views, threads, margin)
        explanation = explain_best(evaluation)
    return Advice(
        rules=rules,
        seed=seed,
        agents=identities({"judge": network}),
        hand=view.hand,
        upcard=view.upcard,
        position=place,
        round=view.round,
        phase=view.phase,
        trump=view.trump,
        maker=None if view.maker is None else place_of(view.maker, view.dealer),
        history=actions,
        moves=past_moves(view),
        score=view.score,
        deals=max(option.deals for option in evaluation.options),
        reason=str(explanation),
        cause=explanation.cause,
        options=evaluation.options,
    )
