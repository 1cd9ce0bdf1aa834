"""The blocks that a report is made of. They hold plain text and numbers, and no markup."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_WIDE = 200
NARROW = 100

Measurement = tuple[float, tuple[float, float]]
"""An estimate and its interval."""


class Heading(NamedTuple):
    text: str


class Note(NamedTuple):
    """A paragraph that explains the figures near it. It may point to a later heading."""

    text: str
    see: Heading | None = None


class Details(NamedTuple):
    """One long line that few will read, which a page folds away behind its label."""

    label: str
    text: str


class TextTable(NamedTuple):
    """A table whose first column names the rows. A long cell is wrapped, and never cut off."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    width: int = _WIDE  # the most columns that it takes as text, unless a terminal decides that


class HeatMap(NamedTuple):
    """A table of results that may be above or below zero."""

    caption: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Measurement | None]]


class IntervalPlot(NamedTuple):
    """Dots with their intervals, by series and row. All series have the same rows."""

    series: Mapping[str, Mapping[str, Measurement]]
    axis_label: str


class LinePlot(NamedTuple):
    """A line for each series. A point is its x, its y, and the interval of its y if it has one."""

    series: Mapping[str, Sequence[tuple[float, float, tuple[float, float] | None]]]
    x_label: str
    y_label: str
    title: str = ""


Plot = IntervalPlot | LinePlot
Block = str | Heading | Note | Details | TextTable | HeatMap | Plot
Report = list[Block]
"""A string is one line, and an empty one separates paragraphs. A terminal leaves the plots out."""
