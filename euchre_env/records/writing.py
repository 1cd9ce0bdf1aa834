"""Writing a game's finished hands in Euchre Game Notation, with every card shown."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from pathlib import Path

from euchre_env._support.files import OutputKind, check_output, read_json, write_atomically
from euchre_env._support.threads import slices
from euchre_env.core.engine import MAX_HANDS, partner_of
from euchre_env.core.rules import Rules
from euchre_env.core.state import SEAT_NAMES
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.reading import MAX_BYTES
from euchre_env.render.text import tricks_of
from euchre_env.table import Table, score_before_hand
from euchre_env.text import encodable
from euchre_env.view import View

RECORD = OutputKind("a game record", ".egn", b'{\n "fileType": "Euchre Game Notation"')


def check_recordable(rules: Rules) -> None:
    """Raise `EuchreError` if the notation cannot express these rules."""
    notation.Ruleset.of(rules)


def record_files(path: Path, hands: int = MAX_HANDS) -> list[Path]:
    """Return the files that a game of `hands` hands is written to: `path` and any later parts."""
    parts = ceil(hands / notation.MAX_DEALS)
    files = [path]
    for number in range(2, parts + 1):
        files.append(path.parent / f"{path.stem}.part{number}{path.suffix}")
    return files


def write_record(
    path: str | Path, hands: Sequence[Table], players: Sequence[str] = SEAT_NAMES, title: str = ""
) -> None:
    """Write consecutive hands of one game. Each is a copy of the table as that hand ended.

    A file holds 100 hands, so a longer game continues in `NAME.part2.egn`.
    """
    if not hands or not all(hand.hand_is_over for hand in hands):
        raise EuchreError("a record needs at least one hand, and only finished ones")
    files = record_files(Path(path), len(hands))
    check_output(files[0], RECORD)
    for previous, file in pairwise(files):
        # An existing later part belongs to the record being replaced only if the previous is full.
        check_output(file, RECORD if _is_full(previous) else None)
    for file, part in zip(files, slices(len(hands), notation.MAX_DEALS), strict=True):
        game = _game_notation(hands[part], players, title)
        text = game.model_dump_json(by_alias=True, exclude_unset=True, exclude_none=True, indent=1)
        write_atomically(file, text.encode() + b"\n")


def _is_full(path: Path) -> bool:
    """Return whether `path` is a record with as many deals as one file can hold."""
    try:
        return len(read_json(path, MAX_BYTES)["deals"]) == notation.MAX_DEALS
    except (EuchreError, KeyError, TypeError):
        return False


def _game_notation(hands: Sequence[Table], players: Sequence[str], title: str) -> notation.Game:
    metadata = notation.Metadata(
        title=encodable(title)[: notation.MAX_NAME_LENGTH],
        # A player's name may be a long path, whose end says the most.
        players=[encodable(name)[-notation.MAX_NAME_LENGTH :] for name in players],
        initial_score=score_before_hand(hands[0]),
        final_score=hands[-1].score,
        ruleset=notation.Ruleset.of(hands[0].rules),
    )
    deals: list[object] = [_deal_notation(hand, number) for number, hand in enumerate(hands)]
    return notation.Game(
        file_type="Euchre Game Notation", version=notation.VERSION, metadata=metadata, deals=deals
    )


def _deal_notation(table: Table, number: int) -> notation.Deal:
    view = table.view(table.record.current.dealer)  # Only the dealer's view has the discard.
    initial_state = notation.InitialState(
        dealer=view.dealer,
        up_card=_card_notation(view.upcard),
        player_cards=[[_card_notation(card) for card in hand] for hand in table.deal.hands],
    )
    phases: list[notation.Phase] = [_bidding_notation(view)]
    tricks = [[_card_notation(card) for _, card in trick] for trick in tricks_of(view)]
    if tricks:
        phases.append(notation.TrickPlay(phase_number=1, type="TRICK_PLAY", tricks=tricks))
    return notation.Deal(deal_number=number, initial_state=initial_state, phases=phases)


def _bidding_notation(view: View) -> notation.Bidding:
    bids = [action for _, phase, action in view.history if phase == "bid" and action]
    lone_players = [partner_of(seat) for seat in view.sitting_out]
    bidding = notation.Bidding(
        phase_number=0,
        type="EUCHRE_BIDDING",
        calls=[_call_notation(bid, view.round) for bid in bids],
        is_alone=view.maker in lone_players,
        discard=_card_notation(view.discard) if view.discard else None,
    )
    # A field that is never set is left out of the file.
    for seat in lone_players:
        if seat != view.maker:
            bidding.alone_defender = seat
    return bidding


def _call_notation(bid: str, final_round: int) -> str:
    """Convert a bid. Any but a pass ends the bidding, so it was made in `final_round`."""
    if bid == "pass":
        return "Pass"
    if final_round == 1:
        return "Order"
    suit = bid[-1]
    return suit.lower()


def _card_notation(name: str) -> str:
    """The notation writes the suit in lower case, as in "Jh"."""
    return name[0] + name[1].lower()
