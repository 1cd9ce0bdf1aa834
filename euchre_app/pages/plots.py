"""Plots for the pages, drawn by Matplotlib as inline SVG."""

import io
import warnings
from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from euchre_env.text import printable
from euchre_evaluation.matches.intervals import Estimate

# These sizes are in inches.
_WIDTH = 7
_LINE_PLOT_HEIGHT = 2.8
_AXIS_HEIGHT = 0.7
_ROW_HEIGHT = 0.14
_HEIGHT_PER_SERIES = 0.14
_ROW_FILL = 0.7  # The series of one row take up this much of the space between two rows.
_MOST_LABEL_CHARACTERS = 40


def interval_plot(series: Mapping[str, Mapping[str, Estimate]], axis_label: str) -> str:
    """Draw a row of dots with their intervals for each key that all the `series` have."""
    rows = list(next(iter(series.values())))
    height = _AXIS_HEIGHT + len(rows) * (_ROW_HEIGHT + _HEIGHT_PER_SERIES * len(series))
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    for number, estimates in enumerate(series.values()):
        offset = _ROW_FILL * ((number + 0.5) / len(series) - 0.5)
        heights = [row + offset for row in range(len(rows))]
        values, intervals = zip(*(estimates[row] for row in rows), strict=True)
        (dots,) = axes.plot(values, heights, "o", markersize=4)
        lows, highs = zip(*intervals, strict=True)
        axes.hlines(heights, lows, highs, dots.get_color())
    _add_legend(axes, list(series) if len(series) > 1 else [])
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(axis_label)
    axes.grid(axis="x", alpha=0.3)
    return _inline_svg(figure)


def line_plot(series: Mapping[str, Mapping[int, float]], x_label: str, y_label: str) -> str:
    """Draw a line for each of `series`, whose keys are whole numbers."""
    figure = Figure(figsize=(_WIDTH, _LINE_PLOT_HEIGHT), layout="constrained")
    axes = figure.subplots()
    for points in series.values():
        axes.plot(list(points), list(points.values()), marker="o", markersize=3)
    _add_legend(axes, list(series))
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel(x_label)
    axes.set_ylabel(y_label)
    return _inline_svg(figure)


def _add_legend(axes: Axes, names: list[str]) -> None:
    """Label the lines that are drawn so far. A name may be a long path, whose end says the most."""
    if not names:
        return
    labels = [printable(name)[-_MOST_LABEL_CHARACTERS:] for name in names]
    legend = axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _inline_svg(figure: Figure) -> str:
    svg = io.StringIO()
    # The text stays text, so the browser draws it, even in a script that Matplotlib's font lacks.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "page"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", transparent=True, metadata=no_metadata)
    _, start, rest = svg.getvalue().partition("<svg")
    return f'<div class="plot">{start}{rest}</div>'
