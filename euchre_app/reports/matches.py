"""Results as text for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from euchre_app.output import percent, print_table, say, signed

if TYPE_CHECKING:
    from euchre_evaluation.matches.breakdown import BreakdownResult
    from euchre_evaluation.matches.match import MatchResult
    from euchre_evaluation.matches.stats import TableStats
    from euchre_evaluation.matches.tournaments import Tournament
    from euchre_evaluation.matches.verification import Verification

_STOPS = {
    "sign": "once the sign was known",
    "margin": "once the margin was small enough, with the sign not known",
    "limit": "at the limit, before the result was clear",
}


def show_match(result: MatchResult) -> None:
    def side(role: str) -> str:
        player, partner = result.agents[role].name, result.agents[f"partner_{role}"].name
        return player if player == partner else f"{player} with {partner}"

    games = f"{result.games:,} games, " if result.games else ""
    say(f"{side('a')} against {side('b')}: {games}{result.hands:,} hands, seed {result.seed}")
    if result.games:
        say(f"  win rate        {percent(result.win_rate, result.win_rate_ci)}")
    say(f"  points a hand   {signed(result.points_per_hand, result.points_per_hand_ci)}")
    if result.variance_saved is not None:
        say(f"  duplicate saved {result.variance_saved:.0%} of the variance")
    if result.unfinished:
        say(f"  {result.unfinished:,} games were cut off, and count as half a win")
    if result.stopped_by:
        say(f"Stopped {_STOPS[result.stopped_by]}. The intervals allow for stopping early.")
    say("Brackets are 95% intervals.")


def show_breakdown(result: BreakdownResult) -> None:
    for title, parts in result.groups.items():
        say("")
        rows = (
            (part.name, f"{part.share:.1%}", signed(part.points_per_hand, part.points_per_hand_ci))
            for part in parts
        )
        print_table((title, "hands", "adds to A's points a hand"), rows)
    say("")
    costliest = ((str(hand.deal), str(hand.hand), str(hand.points)) for hand in result.costliest)
    print_table(("costliest: deal", "hand", "A's points at both tables"), costliest)


def show_verification(result: Verification) -> None:
    from euchre_evaluation.matches.verification import CLAIM, TWO_READINGS, holds

    rows = [
        (
            f"{match.agents['a'].name} against {match.agents['b'].name}",
            f"{match.games:,}",
            percent(match.win_rate, match.win_rate_ci),
            "control" if match is result.control else "holds" if holds(match) else "not reproduced",
        )
        for match in (
            result.random,
            result.random_cards,
            result.club,
            result.club_random_cards,
            result.control,
        )
    ]
    print_table(("match", "games", "won, with 95% interval", f"{CLAIM:.0%}"), rows)
    say(
        "",
        f"Seed {result.seed}.",
        TWO_READINGS,
        "The control shows how much of the figure the bidding wins by itself.",
    )


def show_stats(result: TableStats) -> None:
    from euchre_evaluation.matches.stats import FIGURES

    name = result.agents["agent"].name
    say(f"{name} in all four seats: {result.games:,} games, seed {result.seed}", "")
    rows = []
    for name, figure in FIGURES.items():
        value, (low, high) = result.figures[name]
        style = ".2f" if figure.per == "games" else ".1%"
        measured = f"{value:{style}} [{low:{style}}, {high:{style}}]"
        rows.append((name, measured, f"{figure.club_table:{style}}", figure.meaning))
    print_table(("figure", "measured, 95% interval", "club table", "meaning"), rows)


def show_tournament(result: Tournament) -> None:
    table = result.cross_table()
    rows = [
        (
            standing.agent,
            signed(standing.points_per_hand, standing.points_per_hand_ci),
            *([signed(standing.behind or 0, standing.behind_ci)] if standing.behind_ci else []),
            *(signed(*cell) if cell else "" for cell in table[standing.agent].values()),
        )
        for standing in result.standings
    ]
    columns = ["behind the first", *result.against] if result.against else list(table)
    print_table(("points a hand", "mean", *columns), rows)
    say(
        "",
        "Each cell is the row's result against the column, with its 95% interval.",
        f"Seed {result.seed}.",
    )
