"""A tournament as a report. Its page uses the same tables and sentences."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from euchre_env.render.figures import duration, signed
from euchre_env.render.report import NARROW, Report, TextTable
from euchre_evaluation.matches.intervals import Estimate

if TYPE_CHECKING:
    from euchre_evaluation.tournaments.standings import Standing, Tournament

_MOST_COLUMNS_OF_FIGURES = 5  # With more opponents than this, each match gets only a sign.
_SIGNS_PER_GROUP = 5


def tournament_report(result: Tournament) -> Report:
    report: Report = ["Too few agents are left to rank."]
    if result.standings:
        report = [*_standings(result), *_matches(result)]
    for out in result.disqualified:
        report += ["", f"Disqualified: {out.agent}", f"  {out.cause}"]
        if out.view is not None:
            report.append(f"  view: {json.dumps(out.view)}")
        if out.seed is not None:
            report.append(f"  match seed: {out.seed}")
    return [*report, "", f"Seed {result.seed}."]


def standings_table(result: Tournament) -> TextTable:
    """Each agent's rank, mean and time. A tournament on common deals has more columns."""
    header = ["", "agent", "beside the others" if result.cross_play else "points a hand"]
    if result.cross_play:
        header.append("self-play less that")
    elif result.against:
        header.append("behind the best")
    header.append("a decision")

    rows = []
    for rank, standing in enumerate(result.standings, 1):
        row = [str(rank), standing.agent]
        row.append(signed(standing.points_per_hand, standing.points_per_hand_ci))
        if result.cross_play:
            row.append(signed(*result.cross_play.gaps[standing.agent].estimate))
        elif standing.behind is not None and standing.behind_ci is not None:
            row.append(signed(standing.behind, standing.behind_ci))
        seconds = standing.seconds_per_decision
        row.append("-" if seconds is None else duration(seconds))
        rows.append(row)
    return TextTable(header, rows, NARROW)


def standings_notes(result: Tournament) -> list[str]:
    """The sentences that explain `standings_table`."""
    notes = ["Brackets are 95% intervals."]
    if result.cross_play:
        notes += [
            f"Self-play:  {signed(*result.cross_play.self_play.estimate)}",
            f"Cross-play: {signed(*result.cross_play.cross_play.estimate)}",
            f"The gap:    {signed(*result.cross_play.gap.estimate)}",
        ]
    elif result.against:
        notes.append("The gaps to the best all hold at once. One that starts at 0 may be the best.")
    return notes


def cross_table_caption(result: Tournament) -> str:
    if result.cross_play:
        return f"Points a hand of the row beside the column, against {', '.join(result.against)}"
    return "Points a hand of the row against the column"


def _standings(result: Tournament) -> Report:
    standings = standings_table(result)
    notes = standings_notes(result)
    if any(standing.reused for standing in result.standings):
        cells = result.cross_table()
        rows = [
            [*row, _reused_matches(standing, cells[standing.agent])]
            for row, standing in zip(standings.rows, result.standings, strict=True)
        ]
        standings = standings._replace(header=[*standings.header, "reused"], rows=rows)
        notes.append("Reused matches come from the results file, and were not played again.")
    return [standings, "", *notes]


def _matches(result: Tournament) -> Report:
    table = result.cross_table()
    columns = list(table[result.standings[0].agent])
    caption = cross_table_caption(result)
    if len(columns) == 1:
        return [f"Every match is against {columns[0]}."]
    if len(columns) <= _MOST_COLUMNS_OF_FIGURES:
        figures = [[name, *map(_figure, row.values())] for name, row in table.items()]
        return ["", f"{caption}:", "", TextTable(["", *columns], figures, NARROW)]
    order = "--against" if result.against and not result.cross_play else "the standings"
    signs = [[name, _signs(list(row.values()))] for name, row in table.items()]
    return [
        "",
        f"{caption}. The columns are in the order of {order}.",
        "+ is clearly above zero, - clearly below, and = neither. --html has the figures.",
        "",
        TextTable(["", "matches"], signs, NARROW),
    ]


def _figure(cell: Estimate | None) -> str:
    return f"{cell.value:+.3f} ±{cell.margin:.3f}" if cell else ""


def _signs(cells: list[Estimate | None]) -> str:
    signs = "".join(map(_sign, cells))
    starts = range(0, len(signs), _SIGNS_PER_GROUP)
    return " ".join(signs[start : start + _SIGNS_PER_GROUP] for start in starts)


def _sign(cell: Estimate | None) -> str:
    if cell is None:
        return "."
    low, high = cell.ci
    if low > 0:
        return "+"
    return "-" if high < 0 else "="


def _reused_matches(standing: Standing, cells: dict[str, Estimate | None]) -> str:
    matches = sum(cell is not None for cell in cells.values())
    if len(standing.reused) == matches:
        return "all"
    if matches > _MOST_COLUMNS_OF_FIGURES:
        return f"{len(standing.reused)} of {matches}"
    return ", ".join(standing.reused) or "none"
