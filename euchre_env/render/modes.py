"""The render modes that the environments share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from euchre_env.core.state import Array
from euchre_env.render.text import render_text

if TYPE_CHECKING:
    from euchre_env.table import Table

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2


def render(table: Table, mode: str | None) -> str | Array | None:
    if mode == "rgb_array":
        from euchre_env.render.image import render_image

        return render_image(table)
    if mode == "human":
        print(render_text(table), end="\n\n")
    return render_text(table) if mode == "ansi" else None
