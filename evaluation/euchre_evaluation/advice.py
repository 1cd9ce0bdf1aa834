"""What a hand is worth in the bidding."""

from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.search.lookahead import Lookahead
from euchre_agents.specs import AgentLike, opened
from euchre_env.core.chance import checked_seed
from euchre_env.core.knowledge import view_record
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.errors import whole_number
from euchre_env.view import Views
from euchre_evaluation.judge import Option, weigh_options
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_DEALS = 8000
_DEALS_PER_LATE_PASS = 3  # only about one deal in so many explains a pass in round two


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """A bidding question, and its options."""

    hand: list[str]
    upcard: str
    position: int
    round: int
    score: list[int]
    deals: int
    options: list[Option]  # the best first


def advise(
    hand: str | Sequence[str],
    upcard: str,
    position: int,
    *,
    bid_round: int = 1,
    score: Sequence[int] = (0, 0),
    rules: Rules = DEFAULT_RULES,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = "champion",
    seed: int = 0,
) -> Advice:
    """Each legal bid's worth, after everyone before has passed. Your team's `score` comes first.

    Position 1 is left of the dealer and 4 is the dealer.
    """
    position, rules = whole_number("position", position, 1, SEATS), Rules.of(rules)
    passes = position - 1 + SEATS * (whole_number("round", bid_round, 1, 2) - 1)
    record = view_record(
        seat=0, hand=hand, dealer=-position % SEATS, upcard=upcard, history=["pass"] * passes,
        score=score, rules=rules,
    )  # fmt: skip
    views = Views(record)
    with opened(judge) as (agent,):
        oversampling = _DEALS_PER_LATE_PASS ** max(0, passes - SEATS)
        options = weigh_options(Lookahead(agent), views, deals, checked_seed(seed), oversampling)
    return Advice(
        rules=rules,
        seed=seed,
        agents=identities({"judge": agent}),
        hand=views[0].hand,
        upcard=views[0].upcard,
        position=position,
        round=bid_round,
        score=views[0].score,
        deals=deals,
        options=options,
    )
