"""What a record shows of one deal."""

from dataclasses import dataclass, replace

from euchre_env.core.rules import Rules
from euchre_env.core.state import HAND_SIZE
from euchre_env.core.view_reconstruction import view_record
from euchre_env.table import Table
from euchre_env.view import Move, Views


@dataclass(frozen=True)
class RecordedDeal:
    number: int
    rules: Rules
    score: list[int]  # before the deal
    dealer: int
    upcard: str | None
    moves: list[Move]  # as far as it is known who made them; an unknown card is None
    comments: dict[int, list[str]]  # by index into `moves`
    cards: list[list[str]]  # by seat: all that it is known to have held, a picked-up card included
    possible_discards: list[str]  # of a dealer who picked up
    finished: bool  # whether `points` is known
    points: list[int]
    notes: list[str]  # on what the file leaves open

    @classmethod
    def of(cls, table: Table, number: int) -> "RecordedDeal":
        """A table's finished hand, under any rules."""
        view = table.view(table.view().dealer)
        taken = [view.upcard] * (view.discard is not None)
        return cls(
            number=number,
            rules=view.rules,
            score=[now - won for now, won in zip(table.score, table.points, strict=True)],
            dealer=view.dealer,
            upcard=view.upcard,
            moves=[(seat, phase, action or view.discard) for seat, phase, action in view.history],
            comments={},
            cards=[
                [*hand, *taken * (seat == view.dealer)]
                for seat, hand in enumerate(table.deal.hands)
            ],
            possible_discards=[view.discard] if view.discard else [],
            finished=True,
            points=table.points,
            notes=[],
        )

    @property
    def public_moves(self) -> int:
        """How many moves come before the file first leaves out what the whole table saw."""
        if self.upcard is None:
            return 0
        unknown = (move for move, (_, *made) in enumerate(self.moves) if made == ["play", None])
        return next(unknown, len(self.moves))

    def with_discard(self, card: str) -> "RecordedDeal":
        """The same deal, had the dealer's unknown discard been `card`."""
        moves = [(*move[:2], card) if move[1] == "discard" else move for move in self.moves]
        cards = [held + [card] * (seat == self.dealer) for seat, held in enumerate(self.cards)]
        return replace(self, moves=moves, cards=cards)

    def view_before(self, move: int) -> Views | None:
        """What the mover saw, as a batch of one; None if the file does not show all of that."""
        if self.upcard is None or move > self.public_moves:
            return None
        seat, phase, _ = self.moves[move]
        earlier = self.moves[:move]
        gone = {action for mover, _, action in earlier if mover == seat}
        discards = [action for _, kind, action in earlier if kind == "discard"]
        if phase in ("bid", "take_over"):
            gone.add(self.upcard)
        hand = [card for card in self.cards[seat] if card not in gone]
        if discards == [None] and seat == self.dealer:  # a card never played may be the discard
            hand = [card for card in hand if (seat, "play", card) in self.moves]
        played = sum(kind == "play" and mover == seat for mover, kind, _ in earlier)
        if len(hand) != HAND_SIZE - played + (phase == "discard"):
            return None
        record = view_record(
            seat=seat, hand=hand, dealer=self.dealer, upcard=self.upcard, score=self.score,
            history=[None if kind == "discard" else action for _, kind, action in earlier],
            discard=discards[0] if discards and seat == self.dealer else None, rules=self.rules,
        )  # fmt: skip
        return Views(record)
