"""Finished hands as Euchre Game Notation."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from euchre_env._support.bits import to_list
from euchre_env._support.files import OutputKind, check_output, read_json, write_atomically
from euchre_env._support.text import encodable
from euchre_env._support.threads import slices
from euchre_env.core.engine import MAX_HANDS, is_alone, partner_of, team_of
from euchre_env.core.rules import Rules
from euchre_env.core.state import NONE, SEAT_NAMES
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.reading import MAX_BYTES
from euchre_env.render.text import tricks_of
from euchre_env.table import Table

RECORD = OutputKind("a game record", ".egn", b'{\n "fileType": "Euchre Game Notation"')


def check_recordable(rules: Rules) -> None:
    """Raises if the notation has no way to write these rules."""
    notation.Ruleset.of(rules)


def record_files(path: Path, hands: int = MAX_HANDS) -> list[Path]:
    """The files that a game of so many hands takes."""
    numbers = range(2, len(list(slices(hands, notation.MAX_DEALS))) + 1)
    return [path, *(path.parent / f"{path.stem}.part{number}{path.suffix}" for number in numbers)]


def write_record(
    path: str | Path, hands: Sequence[Table], players: Sequence[str] = SEAT_NAMES, title: str = ""
) -> None:
    """Write consecutive hands of one game, each a copy of its table as the hand ended.

    A file holds 100 deals, so a longer game goes on in `NAME.part2.egn`.
    """
    if not hands or not all(hand.hand_is_over for hand in hands):
        raise EuchreError("a record needs at least one hand, and only finished ones")
    files = record_files(Path(path), len(hands))
    check_output(files[0], RECORD)
    for before, file in pairwise(files):  # only a part of the record being replaced may go with it
        check_output(file, RECORD if _is_full(before) else None)
    for file, part in zip(files, slices(len(hands), notation.MAX_DEALS), strict=True):
        game = _game(hands[part], players, title)
        text = game.model_dump_json(by_alias=True, exclude_unset=True, exclude_none=True, indent=1)
        write_atomically(file, text.encode() + b"\n")


def _is_full(path: Path) -> bool:
    try:
        return len(read_json(path, MAX_BYTES)["deals"]) == notation.MAX_DEALS
    except (EuchreError, KeyError, TypeError):
        return False


def _game(hands: Sequence[Table], players: Sequence[str], title: str) -> notation.Game:
    first = hands[0]
    metadata = notation.Metadata(
        title=encodable(title)[: notation.MAX_NAME],
        players=[encodable(name)[-notation.MAX_NAME :] for name in players],
        initial_score=[score - won for score, won in zip(first.score, first.points, strict=True)],
        final_score=hands[-1].score,
        ruleset=notation.Ruleset.of(first.rules),
    )
    deals: list[object] = [_deal(hand, number) for number, hand in enumerate(hands)]
    return notation.Game(
        file_type="Euchre Game Notation", version=notation.VERSION, metadata=metadata, deals=deals
    )


def _deal(table: Table, number: int) -> notation.Deal:
    view, deal = table.view(table.record.current.dealer), table.deal
    start = notation.InitialState(
        dealer=view.dealer,
        up_card=_card(deal.upcard),
        player_cards=[[_card(card) for card in hand] for hand in deal.hands],
    )
    bids = [action or "" for _, phase, action in view.history if phase == "bid"]
    calls = [
        "Pass" if bid == "pass" else "Order" if view.round == 1 else bid[-1].lower() for bid in bids
    ]
    bidding = notation.Bidding(
        phase_number=0,
        type="EUCHRE_BIDDING",
        calls=calls,
        discard=view.discard and _card(view.discard),
        **_lone_players(table),
    )
    tricks = [[_card(card) for _, card in trick] for trick in tricks_of(view)]
    play = notation.TrickPlay(phase_number=1, type="TRICK_PLAY", tricks=tricks)
    phases: list[notation.Bidding | notation.TrickPlay] = [bidding, play] if tricks else [bidding]
    return notation.Deal(deal_number=number, initial_state=start, phases=phases)


def _lone_players(table: Table) -> dict[str, Any]:
    view = table.record.current
    fields: dict[str, Any] = {"is_alone": bool(view.maker != NONE and is_alone(view, view.maker))}
    for seat in to_list(view.sitting_out):
        if team_of(seat) != team_of(view.maker):
            fields["alone_defender"] = partner_of(seat)
    return fields


def _card(name: str) -> str:
    return name[0] + name[1].lower()
