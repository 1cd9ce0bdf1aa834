"""One deal of a reviewed game, and the mistakes that were made in a game's deals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from euchre_env.view import Move
from euchre_evaluation.coach.deal_summary import DealSummary
from euchre_evaluation.coach.decision import Decision


@dataclass(frozen=True)
class DealReview:
    """One deal of a game, with its decisions judged."""

    number: int
    dealer: int
    upcard: str | None
    score: list[int]  # before the deal
    finished: bool  # whether `points` is known
    points: list[int]
    moves: list[Move]
    story: DealSummary
    comments: dict[int, list[str]]  # those in the record, by index into `moves`
    decisions: list[Decision]  # the worst first, without forced moves
    notes: list[str]  # what could not be judged, and why


@dataclass(frozen=True)
class HandReference:
    """One hand among reviewed games. Both numbers count from 1."""

    game: int
    deal: int

    def __str__(self) -> str:
        return f"game {self.game}, deal {self.deal}"

    def among(self, games: int) -> str:
        """The words for the hand among so many `games`. A single game needs no number."""
        return f"deal {self.deal}" if games == 1 else str(self)


class Mistake(NamedTuple):
    hand: HandReference
    deal: DealReview
    decision: Decision


def find_mistakes(deals: Sequence[DealReview], game: int, seat: int | None) -> list[Mistake]:
    """One seat's mistakes, or everyone's, in the `deals` of the game with the number `game`."""
    return [
        Mistake(HandReference(game, number), deal, decision)
        for number, deal in enumerate(deals, 1)
        for decision in deal.decisions
        if decision.mistake and seat in (None, decision.seat)
    ]


def costliest_first(mistakes: Iterable[Mistake]) -> list[Mistake]:
    """Sort mistakes by the chance of winning that they lost."""
    return sorted(mistakes, key=lambda mistake: -mistake.decision.win_cost)
