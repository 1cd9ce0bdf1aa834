"""Summarizes a recorded deal for display: the hands, who made trump, the tricks and the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from euchre_env._support.bits import has
from euchre_env.core.cards import BEATERS, CARD_NAMES, SUIT_LETTERS
from euchre_env.core.engine import MADE_POINTS, team_of
from euchre_env.core.state import SEAT_NAMES, SEATS, TRICKS
from euchre_env.records import RecordedDeal
from euchre_env.render.text import pretty, sorted_with_trump
from euchre_env.view import View

Play = tuple[int, str | None]  # the seat, and its card if that is known


@dataclass(frozen=True)
class Trick:
    """The cards of one trick in the order played, and the seat that won it if that is known."""

    plays: list[Play]
    winner: int | None


@dataclass(frozen=True)
class DealSummary:
    """What happened in a deal. Whatever its record leaves out is None, or missing from a hand."""

    hands: list[list[str]]  # by seat; the dealer's is as it was after the discard
    discard: str | None
    trump: str | None
    maker: int | None
    alone: list[int]  # the seats that play without their partners
    tricks: list[Trick]
    result: str  # such as "West called ♥ and was euchred"


def summarize_deal(deal: RecordedDeal, names: Sequence[str] = SEAT_NAMES) -> DealSummary:
    """The summary of a deal, which may be unfinished or partly recorded. `names` are by seat."""
    trump = None
    maker = None
    discard = None
    alone = []
    plays = []
    for seat, phase, action in deal.moves:
        if phase == "play":
            plays.append((seat, action))
        elif phase == "discard":
            discard = action
        elif action is not None and action != "pass":
            bid, trump = action.split()
            if phase != "defend":
                maker = seat  # A dealer who takes over replaces the first maker.
            if bid == "alone":
                alone.append(seat)

    # Until there is a trump suit, the hands are sorted as if the upcard's suit were trump.
    sorting_suit = trump or (deal.upcard or CARD_NAMES[0])[-1]
    kept = [[card for card in set(cards) if card != discard] for cards in deal.cards]
    hands = [sorted_with_trump(sorting_suit, cards) for cards in kept]

    if maker is None or trump is None:
        result = "Thrown in" if deal.finished else "The record stops before a call"
        return DealSummary(hands, discard, trump, maker, alone, [], result)
    tricks = _tricks(plays, SEATS - len(alone), trump)
    call = f"{names[maker]} called {pretty(trump)}"
    if maker in alone:
        call += " alone"
    outcome = _outcome_words(deal, team_of(maker), tricks)
    if names[maker].casefold() == "you":
        outcome = outcome.replace(" was ", " were ")
    return DealSummary(hands, discard, trump, maker, alone, tricks, call + outcome)


def tricks_in(view: View) -> list[Trick]:
    """The tricks of a hand so far, with their winners."""
    if view.trump is None:
        return []
    plays = [(seat, card) for seat, phase, card in view.history if phase == "play"]
    return _tricks(plays, SEATS - len(view.sitting_out), view.trump)


def _tricks(plays: list[Play], players: int, trump: str) -> list[Trick]:
    tricks = []
    for start in range(0, len(plays), players):
        end = start + players
        # The winner leads to the next trick, which tells who won even if a card is unknown.
        winner = plays[end][0] if end < len(plays) else _winner(plays[start:], players, trump)
        tricks.append(Trick(plays[start:end], winner))
    return tricks


def _winner(plays: list[Play], players: int, trump: str) -> int | None:
    """The seat that wins a trick, or None unless all its cards are known."""
    seats_by_card = {CARD_NAMES.index(card): seat for seat, card in plays if card}
    if len(seats_by_card) != players:
        return None
    best, *later = seats_by_card
    for card in later:
        if has(BEATERS[SUIT_LETTERS.index(trump), best], card):
            best = card
    return seats_by_card[best]


def _outcome_words(deal: RecordedDeal, makers: int, tricks: list[Trick]) -> str:
    """The end of a sentence that begins with the maker's call."""
    if not deal.finished:
        return ", and the record stops"
    if deal.points[makers] <= 0:
        return " and was euchred"
    taken = sum(trick.winner is not None and team_of(trick.winner) == makers for trick in tricks)
    if taken == TRICKS or deal.points[makers] > MADE_POINTS:
        return " and made a march"
    return " and made it"
