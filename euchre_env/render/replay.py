"""A hand as an animation, with one picture for each move."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from euchre_env._support.files import OutputKind, check_output, write_atomically
from euchre_env.render.image import render_image
from euchre_env.render.protocols import TableLike

_ANIMATION = OutputKind("an animation", ".gif")
_MOVE_MILLISECONDS = 800
_END_MILLISECONDS = 3000
_COLOURS = 128


class Replay:
    """An animation of a hand, which Jupyter plays inline. `gif` has its bytes."""

    def __init__(self, positions: Iterable[TableLike]) -> None:
        pictures = [Image.fromarray(render_image(table)) for table in positions]
        # One palette for all the frames lets the file store only what changes.
        palette = pictures[len(pictures) // 2].quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        first, *rest = (
            each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures
        )
        durations = [_MOVE_MILLISECONDS] * len(rest) + [_END_MILLISECONDS]
        file = io.BytesIO()
        duration = durations if rest else _END_MILLISECONDS
        first.save(file, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
        self.gif = file.getvalue()
        self._moves = len(rest)

    def __repr__(self) -> str:
        return f"An animation of {self._moves} moves. Display it in Jupyter, or call save(path)."

    def save(self, path: str | Path) -> None:
        """Write the animation as a GIF file."""
        check_output(Path(path), _ANIMATION)
        write_atomically(Path(path), self.gif)

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img alt="A hand of euchre, move by move" width="600" src="{source}">'
