"""What a heat map's cells say, and their colours. Text, pages and pictures all take them here."""

import math
from typing import NamedTuple

from euchre_env.render.figures import excludes_zero, plus_minus
from euchre_env.render.report.blocks import HeatMap, Measurement

KEY = (
    "Blue is clearly above zero and red clearly below, and deeper colours are further from it. "
    "A grey figure on white is unclear: its 95% interval, given by ±, includes zero."
)

# These are the red, green and blue of the strongest cells.
_ABOVE_ZERO = (33, 102, 172)
_BELOW_ZERO = (178, 24, 43)
_WHITE = 255
_LEAST_DEPTH = 0.2  # Even the weakest clear cell must not look like an unclear one.
_DARK_DEPTH = 0.75  # A deeper cell has white text.


class Cell(NamedTuple):
    figure: str = ""  # such as "+0.120 ±0.020"
    sign: str = "."  # + or - for a clear result, = for an unclear one, and . for none
    colour: str = "#eeece5"
    text_colour: str = "#6b7076"


def cells(heat_map: HeatMap) -> dict[str, list[Cell]]:
    """Return the cells of each row, by its name."""
    results = [result for row in heat_map.rows.values() for result in row if result]
    largest = max((abs(value) for value, _ in results), default=0)
    return {
        name: [_cell(result, largest) if result else Cell() for result in row]
        for name, row in heat_map.rows.items()
    }


def _cell(result: Measurement, largest: float) -> Cell:
    value, interval = result
    figure = plus_minus(value, interval)
    if not excludes_zero(interval):
        return Cell(figure, "=", "#ffffff")
    # The square root keeps small differences visible beside large ones.
    depth = _LEAST_DEPTH + (1 - _LEAST_DEPTH) * math.sqrt(abs(value) / largest)
    sign, strongest = ("+", _ABOVE_ZERO) if value > 0 else ("-", _BELOW_ZERO)
    channels = bytes(round(_WHITE + depth * (channel - _WHITE)) for channel in strongest)
    return Cell(figure, sign, f"#{channels.hex()}", "white" if depth > _DARK_DEPTH else "black")
