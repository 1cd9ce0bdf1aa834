"""What each choice is worth in a position that someone asks about."""

from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.errors import EuchreError, whole_number
from euchre_env.view import Views
from euchre_evaluation.coach.judge import Judge, Option
from euchre_evaluation.coach.move_parser import parse_place, read_position
from euchre_evaluation.matches.provenance import Result, identities

MARGIN = 0.04  # in points
_MOST_DEALS = 22_000  # enough for an even chance of a lone march or a euchre


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """A position, and its options."""

    hand: list[str]  # as it is now
    upcard: str
    position: int
    round: int
    phase: str
    trump: str | None
    history: list[str]
    score: list[int]
    deals: int
    options: list[Option]  # the best first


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
    """Each legal action's worth after `history`, or after all before you pass in `bid_round`.

    `hand` is as it was dealt, position 1 is left of the dealer, and your team's `score` is first.
    By default it tries as many `deals` as bring the points within 0.04.
    """
    place, rules = parse_place(position), Rules.of(rules)
    passes = place - 1 + SEATS * (whole_number("round", bid_round, 1, 2) - 1)
    history = history or ["pass"] * passes
    text = history if isinstance(history, str) else ", ".join(map(str, history))
    records, moves = read_position(hand, upcard, place, text, score, rules)
    views, cores = Views(records), thread_count(threads)
    view = views[0]
    if view.round < bid_round:
        raise EuchreError("the history never leaves round one, so leave the round out")
    with open_agents(judge) as (agent,):
        weigher = Judge(agent, _MOST_DEALS if deals is None else deals, seed)
        options = weigher.weigh(views, cores, MARGIN if deals is None else 0)
    return Advice(
        rules=rules,
        seed=seed,
        agents=identities({"judge": agent}),
        hand=view.hand,
        upcard=view.upcard,
        position=place,
        round=view.round,
        phase=view.phase,
        trump=view.trump,
        history=moves,
        score=view.score,
        deals=max(option.deals for option in options),
        options=options,
    )
