"""Each player's rating game by game, as small SVG plots on one scale."""

from collections.abc import Sequence
from html import escape

from euchre_evaluation.coach.player_summary import Summary

_WIDTH = 260
_HEIGHT = 120
_LEFT = 42  # These are the margins around the plotting area, in pixels.
_RIGHT = 10
_TOP = 10
_BOTTOM = 22
_LEAST_RANGE = 0.1  # The vertical axis reaches at least this many points a hand on either side.


def trend_figure(totals: Sequence[Summary]) -> str:
    """A plot for each player who was rated in several games, or nothing if there is none."""
    by_player = {}
    for total in totals:
        rated = {game: points for game, points in enumerate(total.by_game, 1) if points is not None}
        if len(rated) > 1:
            by_player[total.player] = rated
    if not by_player:
        return ""
    sizes = (abs(points) for rated in by_player.values() for points in rated.values())
    limit = max(_LEAST_RANGE, *sizes)
    plots = "".join(_plot(player, rated, limit) for player, rated in by_player.items())
    return f'<div class="trends">{plots}</div>'


def _plot(player: str, points_by_game: dict[int, float], limit: float) -> str:
    last_game = max(points_by_game)

    def x(game: int) -> str:
        return f"{_LEFT + (_WIDTH - _LEFT - _RIGHT) * (game - 1) / (last_game - 1):.1f}"

    def y(points: float) -> str:
        return f"{_TOP + (_HEIGHT - _TOP - _BOTTOM) * (limit - points) / (2 * limit):.1f}"

    shapes = []
    for level in (limit, 0, -limit):
        label = f"{level:+.2f}" if level else "0"
        shapes.append(f'<line x1="{x(1)}" x2="{x(last_game)}" y1="{y(level)}" y2="{y(level)}"/>')
        shapes.append(f'<text class="end" x="{_LEFT - 6}" y="{y(level)}" dy="4">{label}</text>')
    shapes.append(f'<text x="{x(1)}" y="{_HEIGHT - 4}">game 1</text>')
    shapes.append(f'<text class="end" x="{x(last_game)}" y="{_HEIGHT - 4}">{last_game}</text>')
    corners = " ".join(f"{x(game)},{y(points)}" for game, points in points_by_game.items())
    shapes.append(f'<polyline points="{corners}"/>')
    for game, points in points_by_game.items():
        tooltip = f"<title>Game {game}: {points:+.2f}</title>"
        shapes.append(f'<circle cx="{x(game)}" cy="{y(points)}" r="2.5">{tooltip}</circle>')
    return (
        f"<figure><figcaption>{escape(player)}: points a hand</figcaption>"
        f'<svg role="img" viewBox="0 0 {_WIDTH} {_HEIGHT}">{"".join(shapes)}</svg></figure>'
    )
