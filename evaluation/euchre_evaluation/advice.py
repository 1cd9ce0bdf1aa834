"""What a hand is worth in the bidding."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.search.lookahead import Lookahead
from euchre_agents.specs import AgentLike, opened
from euchre_env.cards import plain_text
from euchre_env.chance import checked_seed
from euchre_env.errors import EuchreError, whole_number
from euchre_env.rules import DEFAULT_RULES, Rules
from euchre_env.state import SEATS
from euchre_env.view import Views, view_record
from euchre_evaluation.options import Option, weigh_options
from euchre_evaluation.provenance import Result, identities

DEFAULT_DEALS = 8000
_DEALS_PER_LATE_PASS = 3  # only about one deal in so many explains a pass in round two


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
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
        care = _DEALS_PER_LATE_PASS ** max(0, passes - SEATS)
        options = weigh_options(Lookahead(agent), views, deals, checked_seed(seed), care)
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


def parse_score(text: str) -> tuple[int, int]:
    """From "4-9", "4:9", "4, 9" or "4 9". A dash after a space and before a digit is a sign."""
    plain = re.sub("[\u2010-\u2015\u2212]", "-", plain_text(text))
    found = re.fullmatch(r"(-?\d{1,4})(?:\s+|\s*[-:,]\s*)(-?\d{1,4})", plain)
    if not found:
        raise EuchreError(f"write the score as two numbers, such as 4-9, not {text[:20]!r}")
    return int(found[1]), int(found[2])
