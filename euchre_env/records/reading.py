"""Reading games: every deal is replayed on the engine, with whichever cards the file shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from euchre_env._support.files import parse_json, read_bytes
from euchre_env._support.validation import first_problem
from euchre_env.core.rules import Rules
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_env.core.state_arrays import checked_score
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.deal import RecordedDeal
from euchre_env.records.inference import infer_deal
from euchre_env.records.scoring import with_scores

MAX_BYTES = 2_000_000
YOU = "You"  # the name of the person at the browser table


@dataclass(frozen=True)
class GameRecord:
    """A game as a file in Euchre Game Notation shows it."""

    title: str
    players: list[str]
    rules: Rules
    deals: list[RecordedDeal]
    final_score: list[int]
    index_in_match: int | None = None

    @property
    def own_seat(self) -> int | None:
        """Yours, in a game from the browser table."""
        return self.players.index(YOU) if YOU in self.players else None

    def seat_of(self, player: str | int) -> int:
        """From 0 to 3, a seat's name or initial, or a player's name."""
        wanted = str(player).strip().casefold()
        for seat, name in enumerate(map(str.casefold, SEAT_NAMES)):
            if wanted in (str(seat), name, name[0]):
                return seat
        named = [seat for seat, name in enumerate(self.players) if name.casefold() == wanted]
        if len(named) != 1:
            raise EuchreError(
                f"{len(named)} players of {self.title or 'the game'} are called {player!r:.40}: "
                f"give {', '.join(SEAT_NAMES)}, 0 to 3, or one of {', '.join(self.players)}"
            )
        return named[0]


def read_record(path: str | Path) -> GameRecord:
    """The one game in a file."""
    return parse_record(read_bytes(Path(path), MAX_BYTES), str(path))


def read_games(path: str | Path) -> list[GameRecord]:
    """The games of a match file, or the one game of a record."""
    return _parse_games(read_bytes(Path(path), MAX_BYTES), str(path))


def parse_record(content: str | bytes, source: str = "the record") -> GameRecord:
    """An error names the deal, by its `dealNumber`, and the cause."""
    games = _parse_games(content, source)
    if len(games) > 1:
        raise EuchreError(f"{source} is a match of {len(games)} games: read it with read_games")
    return games[0]


def _parse_games(content: str | bytes, source: str) -> list[GameRecord]:
    if source.lower().endswith((".egnb", ".emnb")):
        raise EuchreError(
            f"{source} is binary Euchre Game Notation, which we do not read: convert it to JSON"
        )
    if len(content) > MAX_BYTES:
        raise EuchreError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes")
    document = parse_json(content, source)
    if not isinstance(document, dict):
        raise EuchreError(f"{source} is not Euchre Game Notation: it must be a JSON object")
    if document.get("fileType") != notation.MATCH_TYPE:
        return [_game(document, source)]
    with _naming(source):
        match = notation.Match.model_validate(document)
    return [_match_game(entry, match.metadata, source) for entry in match.games]


def _match_game(
    entry: notation.MatchGame, match: notation.MatchMetadata, source: str
) -> GameRecord:
    game = _game(entry.game_data, f"{source}, game {entry.game_index}")
    names = {player.id: player.name for player in match.players}
    return replace(
        game,
        title=f"{game.title or match.title or 'Match'} (game {entry.game_index})",
        players=[names.get(player) or player for player in entry.players],
        index_in_match=entry.game_index,
    )


def _game(document: object, source: str) -> GameRecord:
    with _naming(source):
        game = notation.Game.model_validate(document)
        metadata, rules = game.metadata, game.metadata.ruleset.to_rules()
        start = list(checked_score(metadata.initial_score, rules))
    deals = []
    for position, entry in enumerate(game.deals):
        number = entry.get("dealNumber") if isinstance(entry, dict) else None
        with _naming(f"{source}, deal {number if isinstance(number, int) else position}"):
            if isinstance(entry, str):
                raise EuchreError("it is packed as text, which we do not read: save it as JSON")
            deals.append(infer_deal(notation.Deal.model_validate(entry), rules))
    with _naming(source):
        deals, final_score = with_scores(deals, rules, start, metadata.final_score)
    names = dict(enumerate(metadata.players))
    players = [names.get(seat, "").strip() or f"Seat {seat}" for seat in range(SEATS)]
    return GameRecord(metadata.title, players, rules, deals, final_score)


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise EuchreError(f"{where}: {first_problem(error)}") from None
    except EuchreError as error:
        raise EuchreError(f"{where}: {error}") from None
