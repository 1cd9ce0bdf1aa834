"""Drawing a tournament's cross table as a heat map."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from euchre_env._support.files import OutputKind, check_output, replacing
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError, one_of
from euchre_env.text import printable
from euchre_evaluation.tournaments.result import Tournament, cross_table_caption

FORMATS = (".png", ".svg", ".pdf")

# These sizes are in inches.
_CELL_WIDTH = 1.15
_CELL_HEIGHT = 0.7 * _CELL_WIDTH
_TITLE_WIDTH = 3.5
_LABELS_WIDTH = 2.5
_LABELS_HEIGHT = 1.6
_MAX_HEIGHT = 400

COLOURS = "RdBu"
_DARK_SHADE = 0.6  # Beyond this fraction of the colour scale, a cell's text is white.


def check_path(path: Path) -> None:
    """Refuse a path that a picture cannot be written to, before any match is played."""
    ending = path.suffix.lower()
    one_of("the picture's ending", ending, FORMATS)
    check_output(path, OutputKind("a picture", ending))


def cell_shades(result: Tournament) -> Array:
    """The cross table as numbers from -1 to 1, for the colour map. An empty cell has 0."""
    rows = result.cross_table().values()
    values = np.array([[cell.value if cell else 0 for cell in row.values()] for row in rows])
    # The square root keeps small differences visible beside large ones.
    shades: Array = np.sign(values) * np.sqrt(abs(values))
    shades /= max(abs(shades).max(), 1e-9)
    return shades


def text_colour(shade: float) -> str:
    return "white" if abs(shade) > _DARK_SHADE else "black"


def save_picture(result: Tournament, path: Path) -> None:
    check_path(path)
    table = result.cross_table()
    if not table:
        raise EuchreError(f"{path} was not written, as too few agents are left to rank")
    names = list(table)
    opponents = list(table[names[0]])
    shades = cell_shades(result)
    cells = {
        (row, column): cell
        for row, name in enumerate(names)
        for column, cell in enumerate(table[name].values())
        if cell
    }

    width = max(_CELL_WIDTH * len(opponents), _TITLE_WIDTH) + _LABELS_WIDTH
    height = min(_CELL_HEIGHT * len(names) + _LABELS_HEIGHT, _MAX_HEIGHT)
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shades, cmap=COLOURS, vmin=-1, vmax=1, aspect="auto")
    for (row, column), cell in cells.items():
        colour = text_colour(shades[row, column])
        label = f"{cell.value:+.3f}\n±{cell.margin:.3f}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    rows = [printable(name) for name in names]
    columns = [printable(name) for name in opponents]
    axes.set_xticks(range(len(columns)), columns, parse_math=False, rotation=20, ha="right")
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_title(printable(cross_table_caption(result)), parse_math=False, wrap=True, fontsize=10)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130)
