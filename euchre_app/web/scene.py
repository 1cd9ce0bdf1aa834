"""The table as the page draws it. Until the hand is over, it is built from South's view alone."""

from typing import Any

from euchre_env.core.engine import cards_held
from euchre_env.core.state import SEATS
from euchre_env.records import RecordedDeal
from euchre_env.render.text import contract_text, sorted_hand, tricks_of
from euchre_env.table import Table
from euchre_evaluation.coach.deal_summary import summarize_deal

SOUTH = 0


def scene(table: Table) -> dict[str, Any]:
    views = table.views(SOUTH)
    view, record = views[0], views.records[0]
    tricks = tricks_of(view)
    finished = tricks[: sum(view.tricks_won)]
    said = {
        seat: action for seat, phase, action in view.history if phase not in ("play", "discard")
    }
    if view.phase == "bid":  # only this round's passes
        said = {seat: action for seat, _, action in view.history[SEATS * (view.round - 1) :]}
    shown = {
        name: value
        for name, value in view.to_dict().items()
        if name not in ("seed", "version", "history", "voids", "seat")
    }
    return shown | {
        "hand": sorted_hand(view.hand, view),
        "turn": None if table.hand_is_over else table.turn,
        "cards_held": [cards_held(record, seat) for seat in range(SEATS)],
        "said": [said.get(seat) for seat in range(SEATS)],
        "contract": contract_text(view),
        "last_trick": finished[-1] if finished else [],
        "last_winner": (view.trick[0][0] if view.trick else table.turn) if finished else None,
        "result": _result(table) if table.hand_is_over else None,
    }


def _result(table: Table) -> dict[str, Any]:
    story = summarize_deal(RecordedDeal.of(table, 0))
    return {
        "words": story.result,
        "points": table.points,
        "hands": story.hands,
        "discard": story.discard,
        "game_over": table.game_is_over,
        "winner": table.winner,
    }
