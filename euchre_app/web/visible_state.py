"""What the page may know about the table, as JSON for `static/draw.js`.

Until a hand is over, everything here comes from South's view, so no hidden card can leak.
"""

from typing import Any

from euchre_env.core.engine import cards_held
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_env.records import RecordedDeal
from euchre_env.records.reading import YOU
from euchre_env.render.text import contract_text, sorted_hand, tricks_of
from euchre_env.table import Table
from euchre_env.view import View
from euchre_evaluation.coach.deal_summary import summarize_deal

SOUTH = 0  # The person at the browser has this seat.
_NAMES = (YOU, *SEAT_NAMES[1:])
_OMITTED_FIELDS = ("seed", "version", "history", "voids", "seat")


def visible_state(table: Table) -> dict[str, Any]:
    """Return South's view, with what the page needs to draw it without knowing the rules."""
    views = table.views(SOUTH)
    view = views[0]
    state = {name: value for name, value in view.to_dict().items() if name not in _OMITTED_FIELDS}
    state["hand"] = sorted_hand(view.hand, view)
    state["turn"] = None if table.hand_is_over else table.turn
    state["cards_held"] = [cards_held(views.records[0], seat) for seat in range(SEATS)]
    state["bids"] = _latest_bids(view)
    state["contract"] = contract_text(view, _NAMES)
    state["last_trick"], state["last_winner"] = _last_trick(view, table.turn)
    state["result"] = _hand_result(table) if table.hand_is_over else None
    return state


def _latest_bids(view: View) -> list[str | None]:
    """Return each seat's latest bid. During the bidding, only the current round counts."""
    moves = view.history
    if view.phase == "bid":
        round_start = SEATS * (view.round - 1)
        moves = moves[round_start:]
    bids = {seat: action for seat, phase, action in moves if phase not in ("play", "discard")}
    return [bids.get(seat) for seat in range(SEATS)]


def _last_trick(view: View, turn: int) -> tuple[list[tuple[int, str]], int | None]:
    """Return the (seat, card) plays of the last finished trick, and the seat that won it."""
    finished_tricks = sum(view.tricks_won)
    if not finished_tricks:
        return [], None
    plays = tricks_of(view)[finished_tricks - 1]
    # The winner of a trick leads the next one, so it has led already or is to move.
    winner = view.trick[0][0] if view.trick else turn
    return plays, winner


def _hand_result(table: Table) -> dict[str, Any]:
    """Describe a hand that is over. This is the only place where all the cards are shown."""
    summary = summarize_deal(RecordedDeal.of(table, 0), _NAMES)
    return {
        "description": summary.result,
        "points": table.points,
        "hands": summary.hands,
        "discard": summary.discard,
        "game_over": table.game_is_over,
        "winner": table.winner,
    }
