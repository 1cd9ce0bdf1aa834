"""Lays a reviewed deal's moves and roles out by seat, as plain data for the templates."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from euchre_env.core.state import SEATS, TRICKS
from euchre_evaluation.coach.deal_review import DealReview
from euchre_evaluation.coach.deal_summary import Play
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.reasons.example import Line


class MarkedMove(NamedTuple):
    action: str | None  # None if the record does not show the card
    marks: list[str]  # classes of cards.css, such as "led", "won" and "wrong"


class MovesTable(NamedTuple):
    header: list[str]
    rows: list[list[str | MarkedMove | None]]  # a moment, as in `Decision.moment`, and its moves


def deal_moves(deal: DealReview, names: Sequence[str], mistakes: Sequence[Decision]) -> MovesTable:
    """All the bids and cards, from the dealer's left. Only `mistakes` are marked as wrong."""
    by_moment: dict[str, dict[int, MarkedMove]] = defaultdict(dict)
    for move, (seat, phase, bid) in enumerate(deal.moves):
        if phase not in ("play", "discard"):
            moment = f"round {move // SEATS + 1}" if phase == "bid" else phase.replace("_", " ")
            by_moment[moment][seat] = MarkedMove(bid, [])
    for number, trick in enumerate(deal.story.tricks, 1):
        by_moment[f"trick {number}"] = _marked_trick(trick.plays, trick.winner)

    wrong = {(mistake.moment, mistake.seat) for mistake in mistakes}
    for moment, moves in by_moment.items():
        for seat, marked in moves.items():
            if (moment, seat) in wrong:
                marked.marks.append("wrong")
    return _table(by_moment, names, deal.dealer + 1)


def line_moves(line: Line, names: Sequence[str], mover: int) -> MovesTable:
    """The last tricks of an example's hand, from the mover on."""
    tricks = map(_marked_trick, line.tricks, line.winners)
    numbered = enumerate(tricks, TRICKS - len(line.tricks) + 1)
    by_moment = {f"trick {number}": trick for number, trick in numbered}
    return _table(by_moment, names, mover)


def moves_in_view(deal: DealReview, decision: Decision) -> dict[int, MarkedMove]:
    """Each seat's card in the trick that the mover faces, or its bid in this round."""
    if decision.moment.startswith("trick"):
        return _marked_trick(decision.trick)
    # Once trump is made, every bid is shown, and a seat's later bid replaces its earlier one.
    first_move = decision.move - decision.move % SEATS if decision.trump is None else 0
    moves = deal.moves[first_move : decision.move]
    return {seat: MarkedMove(bid, []) for seat, phase, bid in moves if phase != "discard"}


def seat_roles(seats_by_role: Mapping[str, Collection[int | None]]) -> list[list[str]]:
    """The roles that each seat has, such as "dealer"."""
    return [
        [role for role, seats in seats_by_role.items() if seat in seats] for seat in range(SEATS)
    ]


def distinct_options(decision: Decision) -> list[Option]:
    """The options from the best down, with only the first of those that are equivalent."""
    options: list[Option] = []
    for option in decision.options:
        if not any(option.action in listed.alike for listed in options):
            options.append(option)
    return options


def _marked_trick(plays: Sequence[Play], winner: int | None = None) -> dict[int, MarkedMove]:
    moves = {seat: MarkedMove(card, []) for seat, card in plays}
    if plays:
        leader, _ = plays[0]
        moves[leader].marks.append("led")
    if winner in moves:
        moves[winner].marks.append("won")
    return moves


def _table(
    by_moment: Mapping[str, Mapping[int, MarkedMove]], names: Sequence[str], first_seat: int
) -> MovesTable:
    seats = [(first_seat + step) % SEATS for step in range(SEATS)]
    return MovesTable(
        ["", *(names[seat] for seat in seats)],
        [[moment, *map(moves.get, seats)] for moment, moves in by_moment.items()],
    )
