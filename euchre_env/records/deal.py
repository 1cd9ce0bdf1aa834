"""`RecordedDeal`: what is known for certain about one deal of a record."""

from dataclasses import dataclass, replace

from euchre_env.core.rules import Rules
from euchre_env.core.state import HAND_SIZE
from euchre_env.core.view_reconstruction import view_record
from euchre_env.table import Table, score_before_hand
from euchre_env.view import Move, Views


@dataclass(frozen=True)
class RecordedDeal:
    """One hand of a recorded game, from the bidding to the result."""

    number: int  # The file's `dealNumber`.
    rules: Rules
    score: list[int]  # Each team's points before the deal.
    dealer: int
    upcard: str | None  # It is None if the file does not show it.
    moves: list[Move]  # They stop where it is no longer known who moved. An unknown card is None.
    comments: dict[int, list[str]]  # The file's annotations, keyed by index into `moves`.
    cards: list[list[str]]  # The cards that each seat is known to have held, with a taken upcard.
    possible_discards: list[str]  # It is empty unless the dealer picked the upcard up.
    finished: bool  # Whether the result, `points`, is known.
    points: list[int]  # Each team's points for the deal.
    notes: list[str]  # Remarks for the user on what the file leaves open.

    @classmethod
    def of(cls, table: Table, number: int) -> "RecordedDeal":
        """Record a table's finished hand, even under rules that the notation cannot express."""
        view = table.view(table.view().dealer)  # Only the dealer's view has the discard.
        cards = [list(hand) for hand in table.deal.hands]
        if view.discard is not None:
            cards[view.dealer].append(view.upcard)
        return cls(
            number=number,
            rules=view.rules,
            score=score_before_hand(table),
            dealer=view.dealer,
            upcard=view.upcard,
            moves=reveal_discard(view.history, view.discard),
            comments={},
            cards=cards,
            possible_discards=[view.discard] if view.discard else [],
            finished=True,
            points=table.points,
            notes=[],
        )

    @property
    def public_moves(self) -> int:
        """The number of moves before the file first omits a card that the whole table saw."""
        if self.upcard is None:
            return 0
        for index, (_, phase, action) in enumerate(self.moves):
            if phase == "play" and action is None:
                return index
        return len(self.moves)

    def with_discard(self, card: str) -> "RecordedDeal":
        """Return this deal with `card` assumed to be the dealer's unknown discard."""
        cards = [list(held) for held in self.cards]
        cards[self.dealer].append(card)
        return replace(self, moves=reveal_discard(self.moves, card), cards=cards)

    def view_before(self, move: int) -> Views | None:
        """Return the view of the seat that made `moves[move]`, as a batch of one.

        Returns None if the file does not show everything that the seat saw.
        """
        if self.upcard is None or move > self.public_moves:
            return None
        hand = self._hand_before(move)
        if hand is None:
            return None
        seat, _, _ = self.moves[move]
        history: list[str | None] = []
        own_discard = None
        for player, phase, action in self.moves[:move]:
            history.append(None if phase == "discard" else action)
            if phase == "discard" and player == seat:
                own_discard = action
        record = view_record(
            seat=seat,
            hand=hand,
            dealer=self.dealer,
            upcard=self.upcard,
            history=history,
            discard=own_discard,
            score=self.score,
            rules=self.rules,
        )
        return Views(record)

    def _hand_before(self, move: int) -> list[str] | None:
        """Return the cards held by the seat that made `moves[move]`, or None if any is unknown."""
        seat, phase, _ = self.moves[move]
        own_moves = [(kind, action) for player, kind, action in self.moves[:move] if player == seat]
        not_in_hand = {action for _, action in own_moves}
        if phase in ("bid", "take_over"):
            not_in_hand.add(self.upcard)  # The dealer has not picked it up yet.
        hand = [card for card in self.cards[seat] if card not in not_in_hand]
        if ("discard", None) in own_moves:
            # Any card that the dealer never played may have been the unknown discard.
            hand = [card for card in hand if (seat, "play", card) in self.moves]

        cards_played = sum(kind == "play" for kind, _ in own_moves)
        expected = HAND_SIZE + 1 if phase == "discard" else HAND_SIZE - cards_played
        return hand if len(hand) == expected else None


def reveal_discard(moves: list[Move], discard: str | None) -> list[Move]:
    """Return `moves` with `discard` as the action of the dealer's discard."""
    return [
        (seat, phase, discard if phase == "discard" else action) for seat, phase, action in moves
    ]
