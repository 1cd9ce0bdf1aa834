"""Reading a file into `GameRecord`s. Every deal is replayed on the engine, which checks it.

Games are stored in Euchre Game Notation, a JSON format:
<https://github.com/NextSuit-Labs/euchre-game-notation>. We write version 1.4 with all four hands
shown, and read any version 1.x. In this notation and in reviews, a deal is a whole hand of play.

A file from elsewhere may leave things out. We infer whatever follows for certain, and each deal's
`notes` in a review say which decisions could not be judged.

- Without starting hands, they are inferred from the play. A seat with a card missing is not judged.
- Without a discard, the dealer's bid is judged with the likeliest one.
- `N`, `R` and `L` are a nine, the right bower and the left bower.
- The suits `t`, `n`, `g` and `h` are trump, next and the two others. If no real suit is named,
  spades stand for trump.
- For `Jx`, `Xh`, `Xx` or the call `x`, the unknown card or suit is inferred if the rest of the deal
  settles it. Otherwise nothing is judged from that move on, and nothing at all if it is the upcard.
- A deal without a result, such as `phases: []`, gets its points from `finalScore` if that settles
  them. Otherwise later deals are judged at a score that leaves it out. A deal may stop once its
  result is certain.
- Players without a name are called `Seat 2` and so on.
- Of alternative lines, only the one that was played is read.

These are the limits of the format and of our reader:

- A revoke, a card given twice, a wrong count or a wrong `finalScore` gets an error that names the
  deal and the cause. So does a rule that we do not play: jokers, no trump or exchanges.
- We do not read the binary form, either as an `.egnb` file or as deals packed into text.
- A file may be UTF-8 or UTF-16, with or without a byte order mark. It may have up to 2 MB, 32
  levels of nesting and 100 deals.
- The notation's `std` is our `stick_the_dealer`, and is true when left out.
- The notation cannot express `makers_lose` or `dealer_may_take_over`, so games under those rules
  cannot be recorded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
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
YOU = "You"  # The browser table records its human player under this name.


@dataclass(frozen=True)
class GameRecord:
    """A game that was read from a file in Euchre Game Notation."""

    title: str
    players: list[str]  # The name of the player in each seat.
    rules: Rules
    deals: list[RecordedDeal]
    final_score: list[int]
    index_in_match: int | None = None  # The game's `gameIndex`, if it came from a match file.
    file: str | None = field(default=None, compare=False)  # The path that it was read from.

    @property
    def own_seat(self) -> int | None:
        """The human player's seat in a game saved by the browser table, or else None."""
        return self.players.index(YOU) if YOU in self.players else None

    def seat_of(self, player: str | int) -> int:
        """Return a seat, given its player's name, or else its own number, name or initial."""
        wanted = str(player).strip().casefold()
        named = [seat for seat, name in enumerate(self.players) if name.casefold() == wanted]
        if not named or isinstance(player, int):
            seat_names = enumerate(map(str.casefold, SEAT_NAMES))
            named = [seat for seat, name in seat_names if wanted in (str(seat), name, name[0])]
        if len(named) != 1:
            raise EuchreError(
                f"{len(named)} players of {self.title or 'the game'} are called {player!r:.40}: "
                f"give {', '.join(SEAT_NAMES)}, 0 to 3, or one of {', '.join(self.players)}"
            )
        return named[0]


def read_record(path: str | Path) -> GameRecord:
    """Read a file that holds one game."""
    game = parse_record(read_bytes(Path(path), MAX_BYTES), str(path))
    return replace(game, file=str(path))


def read_games(path: str | Path) -> list[GameRecord]:
    """Read all the games of a match file (`.emn`), or the one game of an ordinary record."""
    games = _parse_games(read_bytes(Path(path), MAX_BYTES), str(path))
    return [replace(game, file=str(path)) for game in games]


def parse_record(content: str | bytes, source: str = "the record") -> GameRecord:
    """Parse the text of one game. An error names `source`, the `dealNumber` and the cause."""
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
        return [_parse_game(document, source)]
    with _errors_prefixed(source):
        match = notation.Match.model_validate(document)
    return [
        _parse_match_game(entry, number, match.metadata, source)
        for number, entry in enumerate(match.games, 1)
    ]


def _parse_match_game(
    entry: notation.MatchGame, number: int, match: notation.MatchMetadata, source: str
) -> GameRecord:
    """Parse a match's game, whose `number` counts from 1, and give it the match's players."""
    game = _parse_game(entry.game_data, f"{source}, game {number}")
    names = {player.id: player.name for player in match.players}
    return replace(
        game,
        title=f"{game.title or match.title or 'Match'} (game {number})",
        players=[names.get(player_id) or player_id for player_id in entry.players],
        index_in_match=entry.game_index,
    )


def _parse_game(document: object, source: str) -> GameRecord:
    with _errors_prefixed(source):
        game = notation.Game.model_validate(document)
        metadata = game.metadata
        rules = metadata.ruleset.to_rules()
        initial_score = list(checked_score(metadata.initial_score, rules))
    deals = []
    for position, entry in enumerate(game.deals):
        with _errors_prefixed(f"{source}, deal {_deal_number(entry, position)}"):
            if isinstance(entry, str):
                raise EuchreError("it is packed as text, which we do not read: save it as JSON")
            deals.append(infer_deal(notation.Deal.model_validate(entry), rules))
    with _errors_prefixed(source):
        deals, final_score = with_scores(deals, rules, initial_score, metadata.final_score)
    names = dict(enumerate(metadata.players))
    players = [names.get(seat, "").strip() or f"Seat {seat}" for seat in range(SEATS)]
    return GameRecord(metadata.title, players, rules, deals, final_score)


def _deal_number(entry: object, position: int) -> int:
    """Return the `dealNumber` of a deal that is not validated yet, or else its position."""
    number = entry.get("dealNumber") if isinstance(entry, dict) else None
    return number if isinstance(number, int) else position


@contextmanager
def _errors_prefixed(where: str) -> Iterator[None]:
    """Raise any input error from the block as an `EuchreError` that starts with `where`."""
    try:
        yield
    except ValidationError as error:
        raise EuchreError(f"{where}: {first_problem(error)}") from None
    except EuchreError as error:
        raise EuchreError(f"{where}: {error}") from None
