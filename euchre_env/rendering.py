"""The render modes that the environments share."""

from euchre_env.render_text import render_text
from euchre_env.state import Array
from euchre_env.table import Table

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2


def render(table: Table, mode: str | None) -> str | Array | None:
    if mode == "rgb_array":
        from euchre_env.render_image import render_image

        return render_image(table)
    if mode == "human":
        print(render_text(table), end="\n\n")
    return render_text(table) if mode == "ansi" else None
