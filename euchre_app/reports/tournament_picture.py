"""Drawing a tournament's cross table as a heat map."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from euchre_env._support.files import OutputKind, check_output, replacing
from euchre_env._support.text import printable
from euchre_env.errors import one_of
from euchre_evaluation.matches.tournaments import Tournament

FORMATS = (".png", ".svg", ".pdf")

# These sizes are in inches.
_CELL_WIDTH = 1.15
_CELL_HEIGHT = 0.7 * _CELL_WIDTH
_TITLE_WIDTH = 3.5
_LABELS_WIDTH = 2.5
_LABELS_HEIGHT = 1.6
_MAX_HEIGHT = 400

_DARK_SHADE = 0.6  # Beyond this fraction of the colour scale, a cell's text is white.


def check_path(path: Path) -> None:
    """Refuse a path that a picture cannot be written to, before any match is played."""
    ending = path.suffix.lower()
    one_of("the picture's ending", ending, FORMATS)
    check_output(path, OutputKind("a picture", ending))


def save_picture(result: Tournament, path: Path) -> None:
    check_path(path)
    table = result.cross_table()
    names = list(table)
    opponents = result.against or names
    cells = {}
    shades = np.zeros((len(names), len(opponents)))
    for row, name in enumerate(names):
        for column, opponent in enumerate(opponents):
            cell = table[name][opponent]
            if cell:
                cells[row, column] = cell
                # The square root keeps small differences visible beside large ones.
                shades[row, column] = np.sign(cell.value) * np.sqrt(abs(cell.value))
    shades /= max(abs(shades).max(), 1e-9)

    width = max(_CELL_WIDTH * len(opponents), _TITLE_WIDTH) + _LABELS_WIDTH
    height = min(_CELL_HEIGHT * len(names) + _LABELS_HEIGHT, _MAX_HEIGHT)
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shades, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), cell in cells.items():
        colour = "white" if abs(shades[row, column]) > _DARK_SHADE else "black"
        label = f"{cell.value:+.3f}\n±{cell.margin:.3f}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    rows = [printable(name) for name in names]
    columns = [printable(name) for name in opponents]
    axes.set_xticks(range(len(columns)), columns, parse_math=False, rotation=20, ha="right")
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_title("Points a hand, row against column (95% intervals)")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130)
