"""Reading a game: every deal is replayed on the engine, with whichever cards the file shows."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from euchre_env.errors import EuchreError
from euchre_env.files import parse_json, read_bytes
from euchre_env.records import notation
from euchre_env.records.replay import RecordedDeal, replay
from euchre_env.rules import Rules
from euchre_env.tables import checked_score
from euchre_env.validation import first_problem

MAX_BYTES = 2_000_000


@dataclass(frozen=True)
class GameRecord:
    title: str
    players: list[str]
    rules: Rules
    deals: list[RecordedDeal]
    final_score: list[int]


def read_record(path: str | Path) -> GameRecord:
    return parse_record(read_bytes(Path(path), MAX_BYTES), str(path))


def parse_record(content: str | bytes, source: str = "the record") -> GameRecord:
    """An error names the deal, by its `dealNumber`, and the cause."""
    if len(content) > MAX_BYTES:
        raise EuchreError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes")
    document, where = parse_json(content, source), source
    try:
        game = notation.Game.model_validate(document)
        rules = game.metadata.ruleset.to_rules()
        score, deals = list(checked_score(game.metadata.initial_score, rules)), []
        for position, entry in enumerate(game.deals):
            number = entry.get("dealNumber") if isinstance(entry, dict) else None
            where = f"{source}, deal {number if isinstance(number, int) else position}"
            if isinstance(entry, str):
                raise EuchreError("it is packed as text, which we do not read: save it as JSON")
            if max(score) >= rules.target_score:
                raise EuchreError(f"the game was already won, at {score[0]}-{score[1]}")
            deal = replay(notation.Deal.model_validate(entry), rules, score)
            if not deal.finished and position + 1 < len(game.deals):
                raise EuchreError("it stops before its result is known, yet more deals follow")
            deals.append(deal)
            score = [before + won for before, won in zip(score, deal.points, strict=True)]
        where = source
        if game.metadata.final_score not in (None, score):
            raise EuchreError(
                f"finalScore is {game.metadata.final_score}, but the deals give {score}"
            )
    except ValidationError as error:
        raise EuchreError(f"{where}: {first_problem(error)}") from None
    except EuchreError as error:
        raise EuchreError(f"{where}: {error}") from None
    return GameRecord(game.metadata.title, game.metadata.players, rules, deals, score)
