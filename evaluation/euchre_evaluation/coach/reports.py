"""Advice and game reviews as reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_env.render.figures import percent, signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES
from euchre_evaluation.coach.player_summary import summarize, totals_report
from euchre_evaluation.coach.position import PastMove

if TYPE_CHECKING:
    from euchre_evaluation.coach.advice import Advice
    from euchre_evaluation.coach.review import Review

# The column heading for each field of an `Option` that is the chance of an ending.
_ENDING_HEADINGS = {
    "march": "we march",
    "euchre": "we are euchred",
    "they_march": "they march",
    "they_euchre": "they are euchred",
}


def advice_report(advice: Advice) -> Report:
    """Give the position as it was read, and then a row for each option."""
    options = advice.options
    endings = [
        ending for ending in _ENDING_HEADINGS if any(getattr(option, ending) for option in options)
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
        *_position_lines(advice),
        "",
        TextTable(("choice", "", "we win the game", "points", *headings), rows),
        "",
        f"From up to {advice.deals:,} deals of the hidden cards, weighted by the moves so far.",
        "Brackets are 95% intervals.",
    ]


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


def review_report(
    results: Sequence[Review], seats: Sequence[int | None], most: int | None
) -> Report:
    """List up to `most` mistakes of each game, and then each player's totals.

    `seats` says whose mistakes to list in each game, and None stands for everyone's.
    """
    report: Report = []
    for review, seat in zip(results, seats, strict=True):
        report += [*_mistakes(review, seat, most), ""]
    return report + totals_report(summarize(results))


def _mistakes(review: Review, seat: int | None, most: int | None) -> Report:
    first, second = review.final_score
    title = f"{review.title or 'Game'}: {len(review.deals)} deals, final score {first}-{second}"
    report: Report = [title, ""]
    # Deals are counted from 1 here, whatever numbers the record gives them.
    deal_numbers = {
        id(decision): number
        for number, deal in enumerate(review.deals, 1)
        for decision in deal.decisions
    }
    rows = [
        (
            str(deal_numbers[id(decision)]),
            SEAT_NAMES[decision.seat],
            decision.moment,
            decision.played,
            decision.best,
            _chance_lost(decision),
            f"{decision.cost:.2f}",
            decision.reason or "",
        )
        for decision in review.worst_first(seat)[:most]
        if decision.mistake
    ]
    header = ("deal", "seat", "moment", "played", "best", "winning chance lost", "points", "why")
    if rows:
        report.append(TextTable(header, rows))
    elif seat is None:
        report.append("Nobody made a clear mistake.")
    else:
        report.append(f"{SEAT_NAMES[seat]} made no clear mistake.")
    for number, deal in enumerate(review.deals, 1):
        report += [f"Deal {number}: {note}" for note in deal.notes]
    return report


def _chance_lost(decision: Decision) -> str:
    """In a game that is all but decided, a mistake costs too little to show as a percentage."""
    if decision.win_cost < 0.0001:
        return "under 0.01%"
    return percent(decision.win_cost, decision.win_cost_ci)
