"""A bidding chart as an HTML page and as a CSV file."""

import csv
import io
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from euchre_app.reports.pages import render_page
from euchre_env._support.files import OutputKind
from euchre_evaluation.coach.charts import Cell, Chart, bid_name
from euchre_evaluation.coach.hand_classes import MOST_ACES, MOST_TRUMPS
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES

_CELL_COLUMNS = ("position", "round", "situation", "trumps", "bowers", "aces", "share")
_OPTION_COLUMNS = ("tied", "win_chance", "points", "march", "euchre")
_CSV_HEADER = (*_CELL_COLUMNS, "choice", "best", *_OPTION_COLUMNS, "points_low", "points_high")
_CSV_DIGITS = 5
CHART_CSV = OutputKind("a chart's CSV", ".csv", ",".join(_CELL_COLUMNS).encode())

# The bowers are the two jacks that are the highest trumps.
_BOWER_LABELS = {
    "none": "no bower",
    "left": "left bower",
    "right": "right bower",
    "both": "both bowers",
}
_RARE_FRACTION = 0.002  # A kind of hand that is less frequent than this is drawn pale.


def chart_csv(chart: Chart) -> bytes:
    """Write one row for each bid in each cell of the chart."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_HEADER)
    for cell in chart.cells:
        for option in cell.options:
            writer.writerow(_csv_row(cell, option))
    return text.getvalue().encode()


def _csv_row(cell: Cell, option: Option) -> list[object]:
    cell_values = [getattr(cell, column) for column in _CELL_COLUMNS]
    option_values = [getattr(option, column) for column in _OPTION_COLUMNS]
    is_best = option is cell.advised
    row = [*cell_values, bid_name(option), is_best, *option_values, *option.points_ci]
    return [round(value, _CSV_DIGITS) if isinstance(value, float) else value for value in row]


class _Grid(NamedTuple):
    """One situation's table. A row is a holding of trumps, and then its cells by side aces."""

    situation: str
    rows: list[list[str | Cell | None]]


class _Turn(NamedTuple):
    """The section for one seat in one round."""

    round: int
    seat: str
    anchor: str
    grids: list[_Grid]


def chart_page(chart: Chart) -> bytes:
    turns = []
    by_turn = groupby(chart.cells, lambda cell: (cell.round, cell.position))
    for (bid_round, position), cells in by_turn:
        by_situation = groupby(cells, lambda cell: cell.situation)
        grids = [_grid(situation, own_cells) for situation, own_cells in by_situation]
        anchor = f"r{bid_round}p{position}"
        turns.append(_Turn(bid_round, POSITION_NAMES[position - 1], anchor, grids))
    bids = {bid_name(option) for cell in chart.cells for option in cell.options}
    return render_page(
        "chart.html",
        "What to bid",
        chart=chart,
        turns=turns,
        has_loners="alone" in bids,
        bid_name=bid_name,
        rare_fraction=_RARE_FRACTION,
    )


def _grid(situation: str, cells: Iterable[Cell]) -> _Grid:
    grid = _Grid(situation, [])
    for (trumps, bowers), row_cells in groupby(cells, lambda cell: (cell.trumps, cell.bowers)):
        trump_count = f"{trumps}+" if trumps == MOST_TRUMPS else str(trumps)
        by_aces = {cell.aces: cell for cell in row_cells}
        columns = [by_aces.get(aces) for aces in range(MOST_ACES + 1)]
        label = f"{trump_count} with {_BOWER_LABELS[bowers]}" if trumps else "none"
        grid.rows.append([label, *columns])
    return grid
