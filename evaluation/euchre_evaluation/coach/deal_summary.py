"""A recorded deal as players tell it: the hands, the contract, the tricks and the result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from euchre_env._support.bits import has
from euchre_env.core.cards import BEATERS, CARD_NAMES, SUIT_LETTERS
from euchre_env.core.engine import MADE_POINTS, team_of
from euchre_env.core.state import SEAT_NAMES, SEATS, TRICKS
from euchre_env.render.text import pretty, sorted_for

if TYPE_CHECKING:
    from euchre_env.records import RecordedDeal

Play = tuple[int, str | None]  # the seat, and its card if that is known


@dataclass(frozen=True)
class Trick:
    plays: list[Play]
    winner: int | None


@dataclass(frozen=True)
class DealSummary:
    """What a record leaves out is None, or missing from its hand."""

    hands: list[list[str]]  # by seat, as they were played: the dealer's after the discard
    discard: str | None
    trump: str | None
    maker: int | None
    alone: list[int]  # the seats that play without their partners
    tricks: list[Trick]
    result: str  # such as "West called ♥ and was euchred"


def summarize_deal(deal: RecordedDeal) -> DealSummary:
    bids = [(seat, phase, bid) for seat, phase, bid in deal.moves if bid and " " in bid]
    makers = [seat for seat, phase, _ in bids if phase != "defend"]
    maker, trump = (makers[-1], bids[0][2][-1]) if bids else (None, None)
    alone = [seat for seat, _, bid in bids if bid.startswith("alone")]
    discard = next((card for _, phase, card in deal.moves if phase == "discard"), None)
    plays = [(seat, card) for seat, phase, card in deal.moves if phase == "play"]
    tricks = _tricks(plays, SEATS - len(alone), trump) if trump else []
    order = trump or (deal.upcard or CARD_NAMES[0])[-1]
    hands = [sorted_for(order, set(cards) - {discard or ""}) for cards in deal.cards]
    if maker is None or trump is None:
        result = "Thrown in" if deal.finished else "The record stops before a call"
    else:
        contract = f"{SEAT_NAMES[maker]} called {pretty(trump)}{' alone' * (maker in alone)}"
        result = contract + _ending(deal, team_of(maker), tricks)
    return DealSummary(hands, discard, trump, maker, alone, tricks, result)


def _tricks(plays: list[Play], players: int, trump: str) -> list[Trick]:
    def winner(start: int) -> int | None:
        if start + players < len(plays):
            return plays[start + players][0]
        cards = {CARD_NAMES.index(card): seat for seat, card in plays[start:] if card}
        best = next(iter(cards), 0)
        for card in cards:
            best = card if has(BEATERS[SUIT_LETTERS.index(trump), best], card) else best
        return cards[best] if len(cards) == players else None

    starts = range(0, len(plays), players)
    return [Trick(plays[start : start + players], winner(start)) for start in starts]


def _ending(deal: RecordedDeal, makers: int, tricks: list[Trick]) -> str:
    if not deal.finished:
        return ", and the record stops"
    if deal.points[makers] <= 0:
        return " and was euchred"
    taken = sum(trick.winner is not None and team_of(trick.winner) == makers for trick in tricks)
    return (
        " and made a march"
        if taken == TRICKS or deal.points[makers] > MADE_POINTS
        else " and made it"
    )
