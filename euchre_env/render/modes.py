"""Gymnasium's render modes, which all the environments share."""

from euchre_env.core.state import Array
from euchre_env.render.protocols import TableLike
from euchre_env.render.text import render_text

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2


def render(table: TableLike, mode: str | None) -> str | Array | None:
    """Return text for "ansi" or a picture for "rgb_array". The mode "human" prints the text."""
    if mode == "rgb_array":
        from euchre_env.render.image import render_image  # Only this mode needs Pillow.

        return render_image(table)
    if mode == "ansi":
        return render_text(table)
    if mode == "human":
        print(render_text(table), end="\n\n")
    return None
