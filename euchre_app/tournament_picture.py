"""A tournament's cross table as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from euchre_env._support.files import Kind, check_output, replacing
from euchre_env._support.text import printable
from euchre_env.errors import one_of
from euchre_evaluation.matches.round_robin import Tournament

FORMATS = (".png", ".svg", ".pdf")
_CELL_INCHES = 1.15
_DARK = 0.6  # the share of the colour scale from which text is white


def check_path(path: Path) -> None:
    ending = path.suffix.lower()
    one_of("the picture's ending", ending, FORMATS)
    check_output(path, Kind("a picture", ending))


def save_picture(result: Tournament, path: Path) -> None:
    check_path(path)
    names = [standing.agent for standing in result.standings]
    cells = {
        (row, column): result.between(agent, opponent)
        for row, agent in enumerate(names)
        for column, opponent in enumerate(names)
        if row != column
    }
    # A square root keeps small differences visible beside a rout of `random`.
    shades = np.zeros((len(names), len(names)))
    for place, cell in cells.items():
        shades[place] = np.sign(cell.value) * np.sqrt(abs(cell.value))
    shades /= max(shades.max(), 1e-9)

    side = _CELL_INCHES * len(names)
    figure = Figure(figsize=(side + 2.5, 0.7 * side + 1.6), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shades, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), cell in cells.items():
        colour = "white" if abs(shades[row, column]) > _DARK else "black"
        label = f"{cell.value:+.3f}\n±{np.ptp(cell.ci) / 2:.3f}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    labels = list(map(printable, names))
    axes.set_xticks(range(len(names)), labels, parse_math=False, rotation=20, ha="right")
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    axes.set_title("Points a hand, row against column (95% intervals)")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130)
