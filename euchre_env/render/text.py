"""A position as text, and the card names and card order that every display shares."""

from collections.abc import Iterable, Sequence

from euchre_env.core.cards import CARD_NAMES, POWER, SUIT_LETTERS, SUIT_OF, SUIT_SYMBOLS
from euchre_env.core.engine import partner_of
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_env.render.protocols import TableLike, ViewLike

TEAM_NAMES = ("South-North", "West-East")

# A suit's place in a sorted hand, indexed by `suit ^ trump`. Trump is first, and colours alternate.
_SUIT_PLACES = (0, 2, 1, 3)


def pretty(action: str) -> str:
    """Write an action, card or suit as people do: "TH" is "10♥", and "call S" is "call ♠"."""
    suit = action[-1]
    if suit not in SUIT_LETTERS:
        return action
    symbol = SUIT_SYMBOLS[SUIT_LETTERS.index(suit)]
    return action[:-1].replace("T", "10") + symbol


def sorted_hand(cards: Iterable[str], view: ViewLike) -> list[str]:
    """Sort cards for display. Until trump is called, the upcard's suit is treated as trump."""
    upcard_suit = view.upcard[-1]
    return sorted_with_trump(view.trump or upcard_suit, cards)


def sorted_with_trump(suit: str, cards: Iterable[str]) -> list[str]:
    """Sort cards with `suit` as trump: trumps first, and each suit from high to low."""
    trump = SUIT_LETTERS.index(suit)

    def sort_key(name: str) -> tuple[int, int]:
        card = CARD_NAMES.index(name)
        suit_place = _SUIT_PLACES[SUIT_OF[trump, card] ^ trump]
        return suit_place, -POWER[trump, card]

    return sorted(cards, key=sort_key)


def all_hands(table: TableLike) -> list[list[str]]:
    """Return the cards that each seat holds now, sorted for display."""
    views = [table.view(seat) for seat in range(SEATS)]
    return [sorted_hand(view.hand, view) for view in views]


def tricks_of(view: ViewLike) -> list[list[tuple[int, str]]]:
    """Return this hand's tricks as lists of (seat, card). The last one may be incomplete."""
    plays = [(seat, card) for seat, phase, card in view.history if phase == "play" and card]
    players = SEATS - len(view.sitting_out)
    return [plays[start : start + players] for start in range(0, len(plays), players)]


def contract_text(view: ViewLike, names: Sequence[str] = SEAT_NAMES) -> str:
    """Describe the state of the bidding, as in "bidding, round 2" or "West called ♥ alone"."""
    if view.trump is None or view.maker is None:
        return "thrown in" if view.phase == "over" else f"bidding, round {view.round}"
    text = f"{names[view.maker]} called {pretty(view.trump)}"
    if partner_of(view.maker) in view.sitting_out:
        text += " alone"
    return text


def render_text(table: TableLike) -> str:
    """Describe the whole table for a spectator, with every hand shown."""
    hands = dict(enumerate(all_hands(table)))
    return position_text(table.view(), hands)


def position_text(view: ViewLike, hands: dict[int, list[str]]) -> str:
    """Describe the public position in `view`, and show the cards in `hands`, keyed by seat."""
    teams = zip(TEAM_NAMES, view.score, view.tricks_won, strict=True)
    lines = [
        "   ".join(f"{team}: {score} points, {tricks} tricks" for team, score, tricks in teams),
        f"{SEAT_NAMES[view.dealer]} dealt and turned {pretty(view.upcard)}; {contract_text(view)}",
    ]
    for seat, hand in hands.items():
        marker = ">" if seat == view.seat and view.legal else " "
        cards = " ".join(map(pretty, hand))
        note = "  (sits out)" if seat in view.sitting_out else ""
        lines.append(f"{marker} {SEAT_NAMES[seat]:<6}{cards}{note}".rstrip())
    for number, trick in enumerate(tricks_of(view), 1):
        plays = ", ".join(f"{SEAT_NAMES[seat]} {pretty(card)}" for seat, card in trick)
        lines.append(f"Trick {number}: {plays}")
    return "\n".join(lines)
