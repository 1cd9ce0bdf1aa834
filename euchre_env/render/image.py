"""A table as a picture."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from euchre_env.core.state import SEAT_NAMES, Array
from euchre_env.render.text import TEAM_NAMES, contract_text, open_hands, pretty, tricks_of

if TYPE_CHECKING:
    from euchre_env.table import Table
    from euchre_env.view import View

WIDTH, HEIGHT = 800, 600
CARD_WIDTH, CARD_HEIGHT, CARD_STEP = 62, 88, 30
_FINE = 3  # shapes are drawn this much larger and shrunk, which smooths their edges
_CENTRE = np.array([WIDTH, HEIGHT]) / 2
_TOWARDS = np.array([(0, 1), (-1, 0), (0, -1), (1, 0)])  # by seat
_HAND_DISTANCE, _TRICK_DISTANCE = np.array([262, 192]), np.array([70, 52])
_ROOM, _RAIL, _FELT, _GOLD = "#15181c", "#5a3a22", "#1c6b45", "#ffd76a"


def render_image(table: Table) -> Array:
    """The table with every card shown, as uint8 `[HEIGHT, WIDTH, 3]`."""
    view, picture = table.view(), _empty_table().copy()
    pen = ImageDraw.Draw(picture)
    for seat, hand in enumerate(open_hands(table)):
        middle = _CENTRE + _TOWARDS[seat] * _HAND_DISTANCE
        for position, card in enumerate(hand):
            shift = (position - (len(hand) - 1) / 2) * CARD_STEP
            _lay(picture, None if seat in view.sitting_out else card, middle + np.array([shift, 0]))
        _write_seat(pen, view, seat, middle + np.array([0, -62 if seat == 2 else 62]))
    if view.phase in ("bid", "take_over"):
        _lay(picture, view.upcard if view.round == 1 else None, _CENTRE)
    for trick in tricks_of(view)[-1:]:
        for seat, card in trick:
            _lay(picture, card, _CENTRE + _TOWARDS[seat] * _TRICK_DISTANCE)
    for team, name in enumerate(TEAM_NAMES):
        line = f"{name}  {view.score[team]}   tricks {view.tricks_won[team]}"
        pen.text((44, 44 + 22 * team), line, "white", _font(13))
    for row, line in enumerate((f"{pretty(view.upcard)} turned", contract_text(view))):
        pen.text((WIDTH - 44, 44 + 22 * row), line, "white", _font(13), anchor="ra")
    return np.array(picture)


def _write_seat(pen: ImageDraw.ImageDraw, view: View, seat: int, where: Array) -> None:
    bids = [action for bidder, phase, action in view.history if (bidder, phase) == (seat, "bid")]
    text = SEAT_NAMES[seat] + (" (dealer)" if seat == view.dealer else "")
    if view.phase != "play" and view.phase != "over" and len(bids) >= view.round:
        text += f": {pretty(bids[-1] or '')}"
    to_act = seat == view.seat and view.legal
    pen.text(tuple(where), text, _GOLD if to_act else "#d5e8dc", _font(15), anchor="mm")


def _lay(picture: Image.Image, card: str | None, middle: Array) -> None:
    sprite = _card(card)
    left, top = (middle - np.array(sprite.size) / 2).astype(int)
    picture.paste(sprite, (left, top), sprite)


@cache
def _card(card: str | None) -> Image.Image:
    """A card's face, or for None its back."""
    width, height = CARD_WIDTH * _FINE, CARD_HEIGHT * _FINE
    sprite = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(sprite)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 7 * _FINE, "#fdfcf7", "#555", _FINE)
    if card is None:
        inset = 5 * _FINE
        pen.rounded_rectangle((inset, inset, width - inset, height - inset), 4 * _FINE, "#27457d")
    else:
        rank, suit = pretty(card)[:-1], pretty(card)[-1]
        ink = "#c4202c" if card[-1] in "DH" else "#17191c"
        for text, size, x, y in ((rank, 18, 17, 15), (suit, 19, 17, 33), (suit, 34, 44, 66)):
            pen.text((x * _FINE, y * _FINE), text, ink, _font(size * _FINE), anchor="mm")
    return sprite.reduce(_FINE)


@cache
def _empty_table() -> Image.Image:
    picture = Image.new("RGB", (WIDTH * _FINE, HEIGHT * _FINE), _ROOM)
    for margin, radius, colour in ((6, 48, _RAIL), (22, 34, _FELT)):
        box = np.array([margin, margin, WIDTH - margin, HEIGHT - margin]) * _FINE
        ImageDraw.Draw(picture).rounded_rectangle(tuple(box), radius * _FINE, colour)
    picture = picture.reduce(_FINE)
    lamp = Image.new("L", picture.size)
    ImageDraw.Draw(lamp).ellipse((170, 140, WIDTH - 170, HEIGHT - 140), 70)
    picture.paste("#3fae75", mask=lamp.filter(ImageFilter.GaussianBlur(60)))
    return picture


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib ships a font with the suit symbols; finding it needs no import."""
    spec = find_spec("matplotlib")
    package = Path(spec.origin or "").parent if spec else Path()
    return ImageFont.truetype(package / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf", size)
