"""Reports: lines and tables that are written once, and shown as text or as HTML.

Text from users is never read as markup or as control characters.
"""

import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from euchre_env.text import printable

_WIDE = 200
NARROW = 100
_LEAST_COLUMN_WIDTH = 10


class TextTable(NamedTuple):
    """A table of plain text. A cell that does not fit is wrapped, and never cut off."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    width: int = _WIDE  # the most columns that it takes as text, unless a terminal decides that


Report = list[str | TextTable]
"""Each string is one line, and an empty one separates paragraphs."""


class Reported:
    """A result that prints as the command line shows it, and displays as HTML in Jupyter."""

    def report(self) -> Report:
        """The lines and tables that describe the result."""
        raise NotImplementedError

    def __str__(self) -> str:
        return report_text(self.report())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # IPython would prefer a dataclass's own `repr` to an inherited `_repr_pretty_`.
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        return report_html(self.report())


def report_text(report: Report, terminal_width: int | None = None) -> str:
    return "\n".join(
        printable(block) if isinstance(block, str) else _table_text(block, terminal_width)
        for block in report
    )


def report_html(report: Report) -> str:
    parts = []
    for block in report:
        if isinstance(block, TextTable):
            header = _html_row("th", block.header)
            rows = "".join(_html_row("td", row) for row in block.rows)
            parts.append(f"<table><thead>{header}</thead><tbody>{rows}</tbody></table>")
        else:
            parts.append(
                f'<div style="white-space:pre-wrap">{escape(printable(block)) or " "}</div>'
            )
    # These classes keep Jupyter from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_row(tag: str, cells: Iterable[str]) -> str:
    html = (f'<{tag} style="text-align:left">{escape(printable(cell))}</{tag}>' for cell in cells)
    return f"<tr>{''.join(html)}</tr>"


def _table_text(table: TextTable, terminal_width: int | None) -> str:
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
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
