"""Advice and game reviews as reports."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.state import SEATS
from euchre_env.render.figures import percent, signed
from euchre_env.render.report import NARROW, Report, TextTable
from euchre_env.render.text import pretty
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.listing import Listing
from euchre_evaluation.coach.move_parser import POSITION_NAMES
from euchre_evaluation.coach.player_summary import habits_table, summarize, totals_report
from euchre_evaluation.coach.position import PastMove

if TYPE_CHECKING:
    from euchre_evaluation.coach.advice import Advice

_INDENT = "    "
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
        *textwrap.wrap(advice.reason, NARROW),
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


def review_report(listing: Listing) -> Report:
    """Sum up each player, and then list each game's mistakes."""
    totals = summarize(listing.reviews)
    report = totals_report(totals)
    with_habits = listing.with_habits(totals)
    if with_habits:
        report += ["", habits_table(with_habits, listing.hand_words)]
    for game in listing.game_numbers:
        report += ["", *_game_report(listing, game)]
    return report


def _game_report(listing: Listing, game: int) -> Report:
    review = listing.reviews[game - 1]
    seat = listing.seats[game - 1]
    first, second = review.final_score
    title = f"{listing.game_heading(game)}: {len(review.deals)} deals, final score {first}-{second}"
    report: Report = [title]
    mistakes = listing.mistakes(game)
    for hand, _, decision in mistakes:
        heading = f"Deal {hand.deal}, {decision.moment}: {decision.player} chose"
        report += ["", f"{heading} {pretty(decision.played)}"]
        report += [
            _INDENT + line for line in textwrap.wrap(decision.reason or "", NARROW - len(_INDENT))
        ]
    if not mistakes:
        player = "Nobody made a" if seat is None else f"{review.names[seat]} made no"
        report += ["", f"{player} clear mistake."]
    notes = [
        f"Deal {number}: {note}"
        for number, deal in enumerate(review.deals, 1)
        for note in deal.notes
    ]
    return [*report, "", *notes] if notes else report
