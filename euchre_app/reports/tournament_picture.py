"""A tournament's cross table as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from euchre_env._support.files import OutputKind, check_output, replacing
from euchre_env._support.text import printable
from euchre_env.errors import one_of
from euchre_evaluation.matches.tournaments import Tournament

FORMATS = (".png", ".svg", ".pdf")
_CELL_INCHES, _TITLE_INCHES, _MOST_INCHES = 1.15, 3.5, 400
_DARK = 0.6  # the share of the colour scale from which text is white


def check_path(path: Path) -> None:
    ending = path.suffix.lower()
    one_of("the picture's ending", ending, FORMATS)
    check_output(path, OutputKind("a picture", ending))


def save_picture(result: Tournament, path: Path) -> None:
    check_path(path)
    table = result.cross_table()
    names, opponents = list(table), result.against or list(table)
    cells = {
        (row, column): cell
        for row, results in enumerate(table.values())
        for column, cell in enumerate(results.values())
        if cell
    }
    # A square root keeps small differences visible beside a rout of `random`.
    shades = np.zeros((len(names), len(opponents)))
    for place, cell in cells.items():
        shades[place] = np.sign(cell.value) * np.sqrt(abs(cell.value))
    shades /= max(abs(shades).max(), 1e-9)

    height, width = _CELL_INCHES * np.array(shades.shape)
    size = max(width, _TITLE_INCHES) + 2.5, min(0.7 * height + 1.6, _MOST_INCHES)
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.imshow(shades, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), cell in cells.items():
        colour = "white" if abs(shades[row, column]) > _DARK else "black"
        label = f"{cell.value:+.3f}\n±{cell.margin:.3f}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    rows, columns = (list(map(printable, labels)) for labels in (names, opponents))
    axes.set_xticks(range(len(columns)), columns, parse_math=False, rotation=20, ha="right")
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_title("Points a hand, row against column (95% intervals)")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130)
