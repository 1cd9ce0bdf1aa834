"""Which seats of recorded games belong to one player, and what a review calls that player."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from euchre_env.core.state import SEAT_NAMES
from euchre_env.errors import EuchreError
from euchre_env.records import GameRecord


class Selection(NamedTuple):
    """The games that one player took part in."""

    games: list[GameRecord]
    seats: list[int | None]  # the player's seat in each, or None if no player was chosen
    notes: list[str]  # a sentence for each game that was left out


def name_key(name: str) -> str:
    """What identifies a player from game to game: the name, whatever its case and spacing."""
    return " ".join(name.casefold().split())


def player_names(players: Sequence[str]) -> list[str]:
    """Four different names for a game's players. A name that is shared gets its seat added."""
    counts = Counter(map(name_key, players))
    with_seats = [f"{name} ({seat})" for name, seat in zip(players, SEAT_NAMES, strict=True)]
    names = [
        with_seat if counts[name_key(name)] > 1 else name
        for name, with_seat in zip(players, with_seats, strict=True)
    ]
    # A player may already be called "Ann (West)" at a table that has two others called "Ann".
    return names if len(set(map(name_key, names))) == len(names) else with_seats


def select_games(games: Sequence[GameRecord], wanted: str | None) -> Selection:
    """The games of `wanted`, which is a player's name, or else a seat's name or number.

    Without one, the player is the person from the browser table. A game counts only once.
    """
    seats = [game.own_seat for game in games] if wanted is None else _find_seats(games, wanted)
    selection = Selection([], [], [])
    for game, seat in zip(games, seats, strict=True):
        source = ", ".join(filter(None, (game.file, game.title))) or "a game"
        if wanted is not None and seat is None:
            selection.notes.append(f"Skipped {source}: nobody in it is called {wanted}.")
        elif game in selection.games:
            selection.notes.append(f"Skipped {source}: the same game was given before.")
        else:
            selection.games.append(game)
            selection.seats.append(seat)
    return selection


def _find_seats(games: Sequence[GameRecord], wanted: str) -> list[int | None]:
    """The seat of `wanted` in each game, or None. It raises if no game has such a player."""
    seats = [_seat_named(game, wanted) for game in games]
    by_name = {seat for seat in seats if seat is not None}
    # It means a seat if nobody has that name, or only players who sit in the seat of that name.
    means_seat = all(name_key(SEAT_NAMES[seat]) == name_key(wanted) for seat in by_name)
    if means_seat:
        return [game.seat_of(wanted) for game in games]
    return seats


def _seat_named(game: GameRecord, wanted: str) -> int | None:
    names = player_names(game.players)
    seats = [
        seat
        for seat, spellings in enumerate(zip(game.players, names, strict=True))
        if name_key(wanted) in map(name_key, spellings)
    ]
    if len(seats) > 1:
        raise EuchreError(
            f"{len(seats)} players of {game.file or 'the game'} are called {wanted!r:.40}: "
            f"give one of {', '.join(names[seat] for seat in seats)}"
        )
    return seats[0] if seats else None
