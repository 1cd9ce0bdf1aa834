"""Advice: what each legal action is worth in a position that a player describes."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import thread_count
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.errors import EuchreError, whole_number
from euchre_env.render.figures import percent, signed
from euchre_env.render.report import NARROW, Report, TextTable
from euchre_env.view import Views
from euchre_evaluation.coach.judge import DEFAULT_JUDGE, Judge, Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES, parse_place
from euchre_evaluation.coach.position import PastMove, past_moves, place_of, read_position
from euchre_evaluation.coach.reasons.explanation import explain_best
from euchre_evaluation.matches.provenance import Result, identities

_MARGIN = 0.04  # the default half-width of each option's interval, in points
_MOST_DEALS = 22_000  # enough for that margin when a lone march and a euchre are equally likely
# The column heading for each field of an `Option` that is the chance of an ending.
_ENDING_HEADINGS = {
    "march": "we march",
    "euchre": "we are euchred",
    "they_march": "they march",
    "they_euchre": "they are euchred",
}


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """A position as it was read, and what each legal action is worth in it.

    Each of `moves` has the mover's `position`, the `phase` and the `action`, which is None for
    another seat's discard. A phase is `bid`, `take_over`, `discard`, `defend` or `play`.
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
        """The position as it was read, and then a row for each option."""
        options = self.options
        endings = [
            ending
            for ending in _ENDING_HEADINGS
            if any(getattr(option, ending) for option in options)
        ]
        headings = [_ENDING_HEADINGS[ending] for ending in endings]
        rows = [
            (
                option.action,
                _verdict(option, options),
                percent(option.win_chance, option.win_chance_ci),
                signed(option.points, option.points_ci, 2),
                *(f"{getattr(option, ending):.0%}" for ending in endings),
            )
            for option in options
        ]
        return [
            *_position_lines(self),
            "",
            *textwrap.wrap(self.reason, NARROW),
            "",
            TextTable(("choice", "", "we win the game", "points", *headings), rows),
            "",
            f"From up to {self.deals:,} deals of the hidden cards, weighted by the moves so far.",
            "Brackets are 95% intervals.",
        ]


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
    judge: AgentLike = DEFAULT_JUDGE,
    seed: int = 0,
    threads: int | None = None,
) -> Advice:
    """Estimate the value of each legal action after `history`.

    Without a history, everyone before you has passed in `bid_round`. `hand` is as it was dealt,
    position 1 is left of the dealer, and your team's `score` is first. By default each action is
    played out on as many `deals` as bring its points within ±0.04, but on at most 22,000.
    """
    place = parse_place(position)
    rules = Rules.of(rules)
    passes = place - 1 + SEATS * (whole_number("round", bid_round, 1, 2) - 1)
    history = history or ["pass"] * passes
    text = history if isinstance(history, str) else ", ".join(map(str, history))
    record, actions = read_position(hand, upcard, place, text, score, rules)
    views = Views(record)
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


def _verdict(option: Option, options: list[Option]) -> str:
    if option is options[0]:
        return "best"
    equivalent = (option.action, *option.alike)
    first_listed = next(other for other in options if other.action in equivalent)
    if first_listed is not option:
        return f"alike {first_listed.action}"
    return "tie" if option.tied else ""


def _position_lines(advice: Advice) -> list[str]:
    """The position as it was read, so that a history that was misunderstood is plain to see."""

    def mover(move: PastMove) -> str:
        name = POSITION_NAMES[move.position - 1]
        return f"{name} (you)" if move.position == advice.position else name

    ours, theirs = advice.score
    lines = [
        f"You are {POSITION_NAMES[advice.position - 1]} and hold {' '.join(advice.hand)}. "
        f"The upcard is {advice.upcard}. Your team has {ours} and theirs {theirs}."
    ]
    bids = [move for move in advice.moves if move.phase != "play"]
    if bids:
        described = (f"{mover(bid)} {_bid_words(bid, advice.upcard)}" for bid in bids)
        lines.append(f"Bidding: {', '.join(described)}.")

    plays = [move for move in advice.moves if move.phase == "play"]
    players = SEATS - sum(str(bid.action).startswith("alone") for bid in bids)
    for number, start in enumerate(range(0, len(plays), players), 1):
        cards = (f"{mover(play)} {play.action}" for play in plays[start : start + players])
        lines.append(f"Trick {number}: {', '.join(cards)}.")
    return lines


def _bid_words(move: PastMove, upcard: str) -> str:
    """What a move before the first trick did, such as "calls hearts alone"."""
    if move.phase == "discard":
        return f"picks up {upcard} and discards {move.action or 'a card'}"
    if move.phase == "take_over":
        return "does not take over" if move.action == "pass" else "takes over and goes alone"
    if move.phase == "defend":
        return "does not defend alone" if move.action == "pass" else "defends alone"
    if move.action == "pass":
        return "passes"
    bid, letter = str(move.action).split()
    suit = SUIT_WORDS[SUIT_LETTERS.index(letter)]
    return f"calls {suit} alone" if bid == "alone" else f"calls {suit}"
