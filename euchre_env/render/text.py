"""A table as text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from euchre_env._support.bits import to_list
from euchre_env.core.cards import CARD_NAMES, POWER, SUIT_LETTERS, SUIT_OF, SUIT_SYMBOLS
from euchre_env.core.state import SEAT_NAMES, SEATS

if TYPE_CHECKING:
    from euchre_env.table import Table
    from euchre_env.view import View

TEAM_NAMES = ("South-North", "West-East")


def pretty(action: str) -> str:
    """An action as people write it: "TH" is "10♥", and "call S" is "call ♠"."""
    if action[-1] not in SUIT_LETTERS:
        return action
    return action[:-1].replace("T", "10") + SUIT_SYMBOLS[SUIT_LETTERS.index(action[-1])]


def sorted_hand(cards: Iterable[str], view: View) -> list[str]:
    """Until trump is named, the turned suit stands in for it."""
    return sorted_for(view.trump or view.upcard[-1], cards)


def sorted_for(suit: str, cards: Iterable[str]) -> list[str]:
    """Trumps first, the left bower among them, and each suit from the top."""
    trump = SUIT_LETTERS.index(suit)
    order = (0, 2, 1, 3)  # colours alternate

    def place(name: str) -> tuple[int, int]:
        card = CARD_NAMES.index(name)
        return order[SUIT_OF[trump, card] ^ trump], -POWER[trump, card]

    return sorted(cards, key=place)


def open_hands(table: Table) -> list[list[str]]:
    """The cards that each seat holds now, sorted."""
    view = table.view()
    hands = ([CARD_NAMES[card] for card in to_list(hand)] for hand in table.record.hands)
    return [sorted_hand(hand, view) for hand in hands]


def tricks_of(view: View) -> list[list[tuple[int, str]]]:
    """This hand's tricks as (seat, card), the open one last."""
    plays = [(seat, card) for seat, phase, card in view.history if phase == "play" and card]
    players = SEATS - len(view.sitting_out)
    return [plays[start : start + players] for start in range(0, len(plays), players)]


def contract_text(view: View) -> str:
    if view.trump is None or view.maker is None:
        return "thrown in" if view.phase == "over" else f"bidding, round {view.round}"
    alone = " alone" if (view.maker + 2) % SEATS in view.sitting_out else ""
    return f"{SEAT_NAMES[view.maker]} called {pretty(view.trump)}{alone}"


def render_text(table: Table) -> str:
    """The whole table with every card shown, for a spectator."""
    return position_text(table.view(), dict(enumerate(open_hands(table))))


def position_text(view: View, hands: dict[int, list[str]]) -> str:
    """What the whole table knows, and the `hands` of some seats."""
    teams = zip(TEAM_NAMES, view.score, view.tricks_won, strict=True)
    lines = [
        "   ".join(f"{team}: {score} points, {tricks} tricks" for team, score, tricks in teams),
        f"{SEAT_NAMES[view.dealer]} dealt and turned {pretty(view.upcard)}; {contract_text(view)}",
    ]
    for seat, hand in hands.items():
        marker = ">" if seat == view.seat and view.legal else " "
        note = "  (sits out)" if seat in view.sitting_out else ""
        lines.append(f"{marker} {SEAT_NAMES[seat]:<6}{' '.join(map(pretty, hand))}{note}".rstrip())
    for number, trick in enumerate(tricks_of(view), 1):
        cards = ", ".join(f"{SEAT_NAMES[seat]} {pretty(card)}" for seat, card in trick)
        lines.append(f"Trick {number}: {cards}")
    return "\n".join(lines)
