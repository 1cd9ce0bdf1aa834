"""Printing the results of matches, `stats` and `verify` on the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from euchre_app.output import percent, print_table, say, signed

if TYPE_CHECKING:
    from euchre_evaluation.matches.breakdown import BreakdownResult
    from euchre_evaluation.matches.match import LuckAdjustedResult, MatchResult
    from euchre_evaluation.matches.stats import TableStats
    from euchre_evaluation.matches.verification import Verification

_STOP_REASONS = {
    "sign": "once the sign was known",
    "margin": "once the margin was small enough, with the sign not known",
    "limit": "at the limit, before the result was clear",
}


def show_match(result: MatchResult) -> None:
    from euchre_evaluation.matches.match import LuckAdjustedResult

    def team(role: str) -> str:
        player = result.agents[role].name
        partner = result.agents[f"partner_{role}"].name
        return player if player == partner else f"{player} with {partner}"

    games = f"{result.games:,} games, " if result.games else ""
    say(f"{team('a')} against {team('b')}: {games}{result.hands:,} hands, seed {result.seed}")
    if result.games:
        say(f"  win rate        {percent(result.win_rate, result.win_rate_ci)}")
    say(f"  points a hand   {signed(result.points_per_hand, result.points_per_hand_ci)}")
    if isinstance(result, LuckAdjustedResult):
        _show_adjustment(result)
    elif result.variance_saved is not None:
        say(f"  duplicate saved {result.variance_saved:.0%} of the variance")
    if result.unfinished:
        say(f"  {result.unfinished:,} games were cut off, and count as half a win")
    if result.stopped_by:
        say(f"Stopped {_STOP_REASONS[result.stopped_by]}. The intervals allow for stopping early.")
    say("Brackets are 95% intervals.")


def _show_adjustment(result: LuckAdjustedResult) -> None:
    reference = result.agents["reference"].name
    as_scored = signed(result.plain_points_per_hand, result.plain_points_per_hand_ci)
    say(f"  as scored       {as_scored}")
    say("", f"The points a hand are luck-adjusted. Each stage is A's gain over {reference}:", "")
    rows = []
    for name, part in result.parts.items():
        label = f"{reference} in A's place" if name == "reference" else name
        rows.append((label, signed(part.points_per_hand, part.points_per_hand_ci)))
    print_table(("part", "points a hand"), rows)
    say("")


def show_breakdown(result: BreakdownResult) -> None:
    for title, parts in result.groups.items():
        say("")
        rows = []
        for part in parts:
            points = signed(part.points_per_hand, part.points_per_hand_ci)
            rows.append((part.name, f"{part.share:.1%}", points))
        print_table((title, "hands", "adds to A's points a hand"), rows)
    say("")
    costliest = ((str(hand.deal), str(hand.hand), str(hand.points)) for hand in result.costliest)
    print_table(("costliest: deal", "hand", "A's points at both tables"), costliest)


def show_verification(result: Verification) -> None:
    from euchre_evaluation.matches.verification import CLAIM, TWO_READINGS, holds

    claims = (result.random, result.random_cards, result.club, result.club_random_cards)
    rows = []
    for match in (*claims, result.control):
        if match is result.control:
            verdict = "control"
        elif holds(match):
            verdict = "holds"
        else:
            verdict = "not reproduced"
        players = f"{match.agents['a'].name} against {match.agents['b'].name}"
        win_rate = percent(match.win_rate, match.win_rate_ci)
        rows.append((players, f"{match.games:,}", win_rate, verdict))
    print_table(("match", "games", "won, with 95% interval", f"{CLAIM:.0%}"), rows)
    say(
        "",
        f"Seed {result.seed}.",
        TWO_READINGS,
        "The control shows how much of the figure the bidding wins by itself.",
    )


def show_stats(result: TableStats) -> None:
    from euchre_evaluation.matches.stats import FIGURES

    agent = result.agents["agent"].name
    say(f"{agent} in all four seats: {result.games:,} games, seed {result.seed}", "")
    rows = []
    for name, figure in FIGURES.items():
        value, interval = result.figures[name]
        rows.append(
            (
                name,
                figure_text(name, value, interval),
                figure_text(name, figure.club_table),
                figure.meaning,
            )
        )
    print_table(("figure", "measured, 95% interval", "club table", "meaning"), rows)


def figure_text(name: str, value: float, interval: Sequence[float] | None = None) -> str:
    """Format one of the figures of `stats`, with its interval if it has one."""
    style = ".2f" if name == "hands_per_game" else ".1%"
    if interval is None:
        return f"{value:{style}}"
    low, high = interval
    return f"{value:{style}} [{low:{style}}, {high:{style}}]"
