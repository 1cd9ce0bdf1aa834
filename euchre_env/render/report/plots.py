"""Drawing a report's plots with Matplotlib: as SVG inside a page, or as a picture in a file."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import TABLEAU_COLORS, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from euchre_env._support.files import OutputKind, check_output, replacing
from euchre_env.errors import one_of
from euchre_env.render.report.blocks import HeatMap, IntervalPlot, LinePlot, Plot
from euchre_env.render.report.heat_map import KEY, cells
from euchre_env.text import printable

_ENDINGS = (".png", ".svg", ".pdf")
_DOTS_PER_INCH = 130
_MARKERS = "os^D"
_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # A dollar sign in a user's name would otherwise start a formula.
    "axes.titlesize": "medium",
    "lines.markersize": 4,
}
# The text stays text, so the browser draws it, even in a script that Matplotlib's font lacks.
_PAGE_STYLE: dict[Any, object] = {"svg.fonttype": "none", "svg.hashsalt": "page", "font.size": 9}

# These sizes are in inches.
_PAGE_WIDTH = 4  # A phone shows such a plot at about its full size.
_PICTURE_WIDTH = 7
_LINE_PLOT_ASPECT = 0.6
_AXIS_HEIGHT = 0.6
_ROW_HEIGHT = 0.14  # A row of an interval plot has this, and as much again for each series.
_LEGEND_ROW_HEIGHT = 0.2
_CELL_WIDTH = 0.9
_CELL_HEIGHT = 0.6
_LABELS_WIDTH = 2.5
_LABELS_HEIGHT = 2.2
_MAX_HEIGHT = 400

_ROW_FILL = 0.7  # The series of one row take up this much of the space between two rows.
_CHARACTERS_PER_INCH = 11


def inline_svg(plot: Plot) -> str:
    """Return an `<svg>` element. Matplotlib escapes the text in it."""
    svg = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with rc_context(_PAGE_STYLE), _figure(plot, _PAGE_WIDTH) as figure:
        figure.savefig(svg, format="svg", metadata=no_metadata)
    _, start, rest = svg.getvalue().partition("<svg")
    return start + rest


def check_picture_path(path: Path) -> None:
    """Refuse a path that a picture cannot be written to, before the work that it will show."""
    ending = path.suffix.lower()
    one_of("the picture's ending", ending, _ENDINGS)
    check_output(path, OutputKind("a picture", ending))


def save_picture(plot: Plot | HeatMap, path: Path) -> None:
    """Write a picture in the format that the path's ending names."""
    with _figure(plot, _PICTURE_WIDTH) as figure, replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=_DOTS_PER_INCH)


@contextmanager
def _figure(plot: Plot | HeatMap, width: float) -> Iterator[Figure]:
    """Draw a figure, and keep our style in force while the caller saves it."""
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(width, width * _LINE_PLOT_ASPECT), layout="constrained")
        axes = figure.subplots()
        # When the colours have all been used, they start again with another marker.
        markers, colours = zip(*product(_MARKERS, TABLEAU_COLORS), strict=True)
        axes.set_prop_cycle(marker=markers, color=colours)
        match plot:
            case IntervalPlot():
                _draw_intervals(figure, axes, plot)
            case LinePlot():
                _draw_lines(figure, axes, plot)
            case HeatMap():
                _draw_heat_map(figure, axes, plot)
        yield figure


def _draw_intervals(figure: Figure, axes: Axes, plot: IntervalPlot) -> None:
    rows = list(next(iter(plot.series.values())))
    series_count = len(plot.series)
    figure.set_figheight(_AXIS_HEIGHT + len(rows) * _ROW_HEIGHT * (1 + series_count))
    for number, estimates in enumerate(plot.series.values()):
        offset = _ROW_FILL * ((number + 0.5) / series_count - 0.5)
        heights = [row + offset for row in range(len(rows))]
        values, intervals = zip(*(estimates[row] for row in rows), strict=True)
        (dots,) = axes.plot(values, heights, linestyle="none")
        lows, highs = zip(*intervals, strict=True)
        axes.hlines(heights, lows, highs, dots.get_color())
    if series_count > 1:
        _add_legend(figure, axes, list(plot.series))
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(range(len(rows)), _labels(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=4)
    axes.set_xlabel(plot.axis_label)
    axes.grid(axis="x", alpha=0.3)


def _draw_lines(figure: Figure, axes: Axes, plot: LinePlot) -> None:
    for points in plot.series.values():
        xs, ys, intervals = zip(*points, strict=True)
        (line,) = axes.plot(xs, ys)
        if all(intervals):
            lows, highs = zip(*intervals, strict=True)
            axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.2)
    _add_legend(figure, axes, list(plot.series))
    if all(isinstance(x, int) for points in plot.series.values() for x, _, _ in points):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axes.xaxis.set_major_formatter(EngFormatter())
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label, title=_wrapped(figure, plot.title))
    axes.grid(alpha=0.3)


def _draw_heat_map(figure: Figure, axes: Axes, heat_map: HeatMap) -> None:
    rows = list(cells(heat_map).values())
    width = _CELL_WIDTH * len(heat_map.columns) + _LABELS_WIDTH
    height = _CELL_HEIGHT * len(rows) + _LABELS_HEIGHT
    figure.set_size_inches(max(width, figure.get_figwidth()), min(height, _MAX_HEIGHT))
    axes.imshow([[to_rgb(cell.colour) for cell in row] for row in rows], aspect="auto")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            text = cell.figure.replace(" ", "\n")
            axes.text(x, y, text, ha="center", va="center", color=cell.text_colour)
    columns = _labels(heat_map.columns)
    axes.set_xticks(range(len(columns)), columns, rotation=20, ha="right")
    axes.set_yticks(range(len(rows)), _labels(list(heat_map.rows)))
    figure.suptitle(_wrapped(figure, heat_map.caption), fontsize="medium")
    figure.supxlabel(_wrapped(figure, KEY), fontsize="small")


def _add_legend(figure: Figure, axes: Axes, names: Sequence[str]) -> None:
    """Label the lines that are drawn so far. The legend is below, so it takes none of the width."""
    figure.legend(axes.lines, _labels(names), loc="outside lower left", frameon=False)
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW_HEIGHT * len(names))


def _labels(names: Sequence[str]) -> list[str]:
    return [printable(name) for name in names]


def _wrapped(figure: Figure, text: str) -> str:
    # Matplotlib's own wrapping reads dollar signs as a formula, whatever the style says.
    return textwrap.fill(printable(text), int(_CHARACTERS_PER_INCH * figure.get_figwidth()))
