"""A table as a picture, drawn with Pillow. Lengths are in pixels, and positions are (x, y)."""

import io
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from euchre_env.core.state import HAND_SIZE, SEAT_NAMES, SEATS, Array
from euchre_env.render.protocols import TableLike, ViewLike
from euchre_env.render.text import TEAM_NAMES, all_hands, contract_text, pretty, tricks_of

WIDTH = 800
HEIGHT = 600
CARD_WIDTH = 62
CARD_HEIGHT = 88
CARD_SPACING = 30  # The cards in a hand overlap, and each starts this far right of the last.

_SUPERSAMPLING = 3  # Shapes are drawn this many times larger and shrunk, to smooth their edges.
_CENTRE = np.array([WIDTH, HEIGHT]) / 2
_SEAT_DIRECTIONS = np.array([(0, 1), (-1, 0), (0, -1), (1, 0)])  # They point out from the centre.
_HAND_DISTANCE = np.array([262, 192])
_TRICK_DISTANCE = np.array([70, 52])
_LABEL_DISTANCE = 62
_TEXT_MARGIN = 44
_LINE_HEIGHT = 22

_BACKGROUND_COLOUR = "#15181c"
_RAIL_COLOUR = "#5a3a22"
_FELT_COLOUR = "#1c6b45"
_LAMP_COLOUR = "#3fae75"
_LABEL_COLOUR = "#d5e8dc"
_ACTIVE_LABEL_COLOUR = "#ffd76a"
_CARD_FACE_COLOUR = "#fdfcf7"
_CARD_EDGE_COLOUR = "#555"
_CARD_BACK_COLOUR = "#27457d"
_RED_SUIT_COLOUR = "#c4202c"
_BLACK_SUIT_COLOUR = "#17191c"


def render_image(table: TableLike) -> Array:
    """Draw the table for a spectator, with the hands face up, as uint8 `[HEIGHT, WIDTH, 3]`."""
    return np.array(_draw_position(table.view(), dict(enumerate(all_hands(table)))))


def position_png(view: ViewLike, hands: dict[int, list[str]]) -> bytes:
    """Draw the public position in `view` as a PNG. Only the cards in `hands` are face up."""
    file = io.BytesIO()
    _draw_position(view, hands).save(file, "PNG")
    return file.getvalue()


def _draw_position(view: ViewLike, hands: dict[int, list[str]]) -> Image.Image:
    picture = _empty_table().copy()
    for seat in range(SEATS):
        hand = hands[seat] if seat in hands else [None] * _cards_held(view, seat)
        centre = _CENTRE + _SEAT_DIRECTIONS[seat] * _HAND_DISTANCE
        _draw_hand(picture, hand, centre, face_down=seat in view.sitting_out)
        _draw_seat_label(picture, view, seat, centre)
    if view.phase in ("bid", "take_over"):
        _draw_card(picture, view.upcard if view.round == 1 else None, _CENTRE)
    tricks = tricks_of(view)
    if tricks:
        for seat, card in tricks[-1]:
            _draw_card(picture, card, _CENTRE + _SEAT_DIRECTIONS[seat] * _TRICK_DISTANCE)
    _draw_status(picture, view)
    return picture


def _cards_held(view: ViewLike, seat: int) -> int:
    played = sum(player == seat and phase == "play" for player, phase, _ in view.history)
    is_discarding = view.phase == "discard" and seat == view.dealer
    return HAND_SIZE + is_discarding - played


def _draw_hand(
    picture: Image.Image, hand: Sequence[str | None], centre: Array, face_down: bool
) -> None:
    middle_position = (len(hand) - 1) / 2
    for position, card in enumerate(hand):
        shift = np.array([(position - middle_position) * CARD_SPACING, 0])
        _draw_card(picture, None if face_down else card, centre + shift)


def _draw_seat_label(picture: Image.Image, view: ViewLike, seat: int, hand_centre: Array) -> None:
    """Write the seat's name beside its hand, and before the play its bid in this round."""
    text = SEAT_NAMES[seat]
    if seat == view.dealer:
        text += " (dealer)"
    bids = [action for bidder, phase, action in view.history if bidder == seat and phase == "bid"]
    if view.phase not in ("play", "over") and len(bids) >= view.round:
        text += f": {pretty(bids[-1] or '')}"
    is_to_act = seat == view.seat and view.legal
    colour = _ACTIVE_LABEL_COLOUR if is_to_act else _LABEL_COLOUR
    x, y = hand_centre
    y += -_LABEL_DISTANCE if SEAT_NAMES[seat] == "North" else _LABEL_DISTANCE
    ImageDraw.Draw(picture).text((x, y), text, colour, _font(15), anchor="mm")


def _draw_status(picture: Image.Image, view: ViewLike) -> None:
    """Write the score at the top left, and the upcard and the call at the top right."""
    draw = ImageDraw.Draw(picture)
    for team, name in enumerate(TEAM_NAMES):
        line = f"{name}  {view.score[team]}   tricks {view.tricks_won[team]}"
        y = _TEXT_MARGIN + _LINE_HEIGHT * team
        draw.text((_TEXT_MARGIN, y), line, "white", _font(13))
    bidding_lines = [f"{pretty(view.upcard)} turned", contract_text(view)]
    for row, line in enumerate(bidding_lines):
        y = _TEXT_MARGIN + _LINE_HEIGHT * row
        draw.text((WIDTH - _TEXT_MARGIN, y), line, "white", _font(13), anchor="ra")


def _draw_card(picture: Image.Image, card: str | None, centre: Array) -> None:
    sprite = _card_sprite(card)
    left, top = (centre - np.array(sprite.size) / 2).astype(int)
    picture.paste(sprite, (left, top), sprite)


@cache
def _card_sprite(card: str | None) -> Image.Image:
    """Draw a card's face, or its back if `card` is None."""
    scale = _SUPERSAMPLING
    width = CARD_WIDTH * scale
    height = CARD_HEIGHT * scale
    sprite = Image.new("RGBA", (width, height))
    draw = ImageDraw.Draw(sprite)
    draw.rounded_rectangle(
        (0, 0, width - 1, height - 1),
        radius=7 * scale,
        fill=_CARD_FACE_COLOUR,
        outline=_CARD_EDGE_COLOUR,
        width=scale,
    )
    if card is None:
        inset = 5 * scale
        box = (inset, inset, width - inset, height - inset)
        draw.rounded_rectangle(box, radius=4 * scale, fill=_CARD_BACK_COLOUR)
    else:
        name = pretty(card)
        rank = name[:-1]
        suit = name[-1]
        colour = _RED_SUIT_COLOUR if card[-1] in "DH" else _BLACK_SUIT_COLOUR
        draw.text((17 * scale, 15 * scale), rank, colour, _font(18 * scale), anchor="mm")
        draw.text((17 * scale, 33 * scale), suit, colour, _font(19 * scale), anchor="mm")
        draw.text((44 * scale, 66 * scale), suit, colour, _font(34 * scale), anchor="mm")
    return sprite.reduce(scale)


@cache
def _empty_table() -> Image.Image:
    """Draw the wooden rail, the felt and a soft pool of light. The result is cached: copy it."""
    scale = _SUPERSAMPLING
    picture = Image.new("RGB", (WIDTH * scale, HEIGHT * scale), _BACKGROUND_COLOUR)
    for margin, radius, colour in ((6, 48, _RAIL_COLOUR), (22, 34, _FELT_COLOUR)):
        box = np.array([margin, margin, WIDTH - margin, HEIGHT - margin]) * scale
        ImageDraw.Draw(picture).rounded_rectangle(tuple(box), radius * scale, colour)
    picture = picture.reduce(scale)
    lamp = Image.new("L", picture.size)
    ImageDraw.Draw(lamp).ellipse((170, 140, WIDTH - 170, HEIGHT - 140), fill=70)
    picture.paste(_LAMP_COLOUR, mask=lamp.filter(ImageFilter.GaussianBlur(60)))
    return picture


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Load a font that has the suit symbols from Matplotlib's files, without importing it."""
    spec = find_spec("matplotlib")
    package = Path(spec.origin or "").parent if spec else Path()
    return ImageFont.truetype(package / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf", size)
