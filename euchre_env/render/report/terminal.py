"""Drawing a report as text."""

import io
import textwrap

from euchre_env.render.report.blocks import (
    NARROW,
    Block,
    Details,
    Heading,
    HeatMap,
    IntervalPlot,
    LinePlot,
    Note,
    Report,
    TextTable,
)
from euchre_env.render.report.heat_map import cells
from euchre_env.text import printable

_LEAST_COLUMN_WIDTH = 10
_MOST_COLUMNS_OF_FIGURES = 5  # In a wider heat map, each cell gets only a sign.
_SIGNS_PER_GROUP = 5
_SIGNS_KEY = "+ is clearly above zero, - clearly below, and = neither. --html has the figures."


def report_text(report: Report, terminal_width: int | None = None) -> str:
    return "\n".join(line for block in report for line in _lines(block, terminal_width))


def _lines(block: Block, terminal_width: int | None) -> list[str]:
    match block:
        case str(text) | Heading(text):
            return [printable(text)]
        case Note(text, see):
            pointer = f' See "{see.text}" below.' if see else ""
            width = min(terminal_width or NARROW, NARROW)
            return textwrap.wrap(printable(text + pointer), width, break_on_hyphens=False)
        case Details(label, text):
            return [printable(f"  {label}: {text}")]
        case TextTable():
            return _table_lines(block, terminal_width)
        case HeatMap():
            return report_text(_heat_map_as_text(block), terminal_width).split("\n")
        case IntervalPlot() | LinePlot():
            return []


def _heat_map_as_text(heat_map: HeatMap) -> Report:
    by_row = cells(heat_map)
    caption = Note(f"{heat_map.caption}.")
    if len(heat_map.columns) <= _MOST_COLUMNS_OF_FIGURES:
        figures = [[name, *(cell.figure for cell in row)] for name, row in by_row.items()]
        return [caption, "", TextTable(["", *heat_map.columns], figures, NARROW)]

    rows = []
    for name, row in by_row.items():
        signs = "".join(cell.sign for cell in row)
        starts = range(0, len(signs), _SIGNS_PER_GROUP)
        rows.append([name, " ".join(signs[start : start + _SIGNS_PER_GROUP] for start in starts)])
    is_square = list(heat_map.columns) == list(by_row)
    order = "in the order of the rows" if is_square else ", ".join(heat_map.columns)
    key = Note(f"The columns are {order}. {_SIGNS_KEY}")
    return [caption, key, "", TextTable(["", "results"], rows, NARROW)]


def _table_lines(table: TextTable, terminal_width: int | None) -> list[str]:
    # Rich is imported late, because `serve` and `--json` should start quickly.
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(
        *map(printable, table.header), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    for column in grid.columns:
        column.overflow = "fold"
    for row in table.rows:
        grid.add_row(*map(printable, row))
    text = io.StringIO()
    Console(
        file=text,
        # Rich would drop the columns that it has no room for.
        width=max(terminal_width or table.width, _LEAST_COLUMN_WIDTH * len(table.header)),
        markup=False,
        emoji=False,
        color_system=None,
        force_jupyter=False,
    ).print(grid)
    return [line.rstrip() for line in text.getvalue().splitlines()]
