"""Printing the results of matches, tournaments, `stats` and `verify` on the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from euchre_app.output import percent, print_table, say, signed

if TYPE_CHECKING:
    from euchre_evaluation.matches.breakdown import BreakdownResult
    from euchre_evaluation.matches.match import LuckAdjustedResult, MatchResult
    from euchre_evaluation.matches.stats import TableStats
    from euchre_evaluation.matches.tournaments import Standing, Tournament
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
        value, (low, high) = result.figures[name]
        style = ".2f" if figure.per == "games" else ".1%"
        measured = f"{value:{style}} [{low:{style}}, {high:{style}}]"
        rows.append((name, measured, f"{figure.club_table:{style}}", figure.meaning))
    print_table(("figure", "measured, 95% interval", "club table", "meaning"), rows)


def show_tournament(result: Tournament) -> None:
    table = result.cross_table()
    any_reused = any(standing.reused for standing in result.standings)
    header = ["points a hand", "mean"]
    if result.against:
        header.append("behind the best")
    header.extend(result.against or table)
    if any_reused:
        header.append("reused")

    rows = []
    for standing in result.standings:
        row = [standing.agent, signed(standing.points_per_hand, standing.points_per_hand_ci)]
        if standing.behind is not None and standing.behind_ci is not None:
            row.append(signed(standing.behind, standing.behind_ci))
        for cell in table[standing.agent].values():
            row.append(signed(cell.value, cell.ci) if cell else "")
        if any_reused:
            row.append(_reused_matches(standing, result.against))
        rows.append(row)
    print_table(header, rows)

    say("", "Each cell is the row's result against the column, with its 95% interval.")
    if result.against:
        say("The intervals behind the best all hold at once. One that starts at 0 may be the best.")
    if any_reused:
        say("Reused matches come from the results file, and were not played again.")
    say(f"Seed {result.seed}.")


def _reused_matches(standing: Standing, opponents: list[str]) -> str:
    if standing.reused == opponents:
        return "all"
    return ", ".join(standing.reused) or "none"
