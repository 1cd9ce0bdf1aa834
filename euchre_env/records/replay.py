"""One recorded deal on the engine. Hands that the file leaves out are inferred from the play."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from euchre_env import engine
from euchre_env.actions import ACTION_NAMES, ALONE, CALL, PASS
from euchre_env.bits import bit, has, lowest, size, to_list, to_set
from euchre_env.cards import (
    CARD_NAMES,
    CARDS_IN,
    SUIT_LETTERS,
    SUIT_OF,
    SUIT_WORDS,
    parse_card,
    parse_cards,
    parse_suit,
    printed_suit,
)
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.rules import Rules
from euchre_env.state import (
    BID,
    DEFEND,
    DISCARD,
    HAND_SIZE,
    NONE,
    OVER,
    PICKED_UP,
    PLAY,
    SEATS,
    VIEW,
)
from euchre_env.tables import rules_record
from euchre_env.view import Move, Views, view_record


@dataclass(frozen=True)
class RecordedDeal:
    number: int
    rules: Rules
    score: list[int]  # before the deal
    dealer: int
    upcard: str
    moves: list[Move]  # with the discard, where it is known
    comments: dict[int, list[str]]  # by index into `moves`
    cards: list[list[str]]  # by seat: all that it is known to have held, a picked-up card included
    finished: bool
    points: list[int]

    def with_discard(self, card: str) -> "RecordedDeal":
        """The same deal, had the dealer's unknown discard been `card`."""
        moves: list[Move] = [(seat, phase, action or card) for seat, phase, action in self.moves]
        cards = [held + [card] * (seat == self.dealer) for seat, held in enumerate(self.cards)]
        return replace(self, moves=moves, cards=cards)

    def view_before(self, move: int) -> Views | None:
        """What the mover saw, as a batch of one; None if the file does not show its hand."""
        seat, phase, _ = self.moves[move]
        earlier = self.moves[:move]
        gone = {action for mover, _, action in earlier if mover == seat}
        discards = [action for _, kind, action in earlier if kind == "discard"]
        if phase == "bid":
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


def replay(deal: notation.Deal, rules: Rules, score: list[int]) -> RecordedDeal:
    bidding = [phase for phase in deal.phases if isinstance(phase, notation.Bidding)]
    play = [phase for phase in deal.phases if isinstance(phase, notation.TrickPlay)]
    if len(bidding) > 1 or len(play) > len(bidding):
        raise EuchreError("it must have one phase of bidding, and then at most one of play")
    table = _Replay(deal.initial_state, rules, score)
    for phase in bidding:
        table.bid(phase, alone=any(part.is_alone for part in deal.phases))
    for tricks in play:
        table.play(tricks)
    return table.finish(deal.deal_number, rules, score)


class _Replay:
    def __init__(self, start: notation.InitialState, rules: Rules, score: list[int]) -> None:
        self.records = np.zeros(1, VIEW)
        self.view: Any = self.records[0]
        self.view["rules"], self.view.score = rules_record(rules)[0], score
        engine.open_bidding(self.view, start.dealer, parse_card(start.up_card))
        self.cards, self.discard = [0] * SEATS, NONE
        self.comments: dict[int, list[str]] = {}
        for seat, hand in enumerate(start.player_cards):
            for card in parse_cards(name for name in hand if not _is_unknown(name)):
                self._give(seat, card, again=False)

    def bid(self, bidding: notation.Bidding, alone: bool) -> None:
        view = self.view
        if bidding.card_exchanges:
            raise EuchreError("we do not play a rule under which cards are exchanged")
        self._note(bidding.call_annotations, len(bidding.calls))
        for number, call in enumerate(bidding.calls, 1):
            if view.phase != BID:
                raise EuchreError(f"call {number} comes after the bidding has ended")
            action = self._bid_of(call, alone)
            if not has(engine.legal_actions(view), action):
                raise EuchreError(f"call {number}, {ACTION_NAMES[action]}, is against the rules")
            engine.announce(view, action)
        if view.phase == DISCARD:
            self.cards[view.dealer] |= bit(view.upcard)
            engine.announce(view, NONE)
        if bidding.discard is not None and not _is_unknown(bidding.discard):
            card = parse_card(bidding.discard)
            if view.upcard_fate == PICKED_UP:
                self.discard = card
            if card != view.upcard:  # a dealer who sits out may have gone through the motions
                self._give(view.dealer, card)
        asked = False
        while view.phase == DEFEND:
            asked = view.turn == bidding.alone_defender
            engine.announce(view, ALONE + view.trump if asked else PASS)
        if bidding.alone_defender != NONE and not asked:
            raise EuchreError(f"seat {bidding.alone_defender} may not defend alone here")

    def play(self, play: notation.TrickPlay) -> None:
        view, players = self.view, SEATS - size(self.view.sitting_out)
        tricks = [trick for trick in play.tricks if trick]
        self._note(play.play_annotations, sum(map(len, tricks)))
        for number, trick in enumerate(tricks, 1):
            if view.phase != PLAY:
                raise EuchreError(f"trick {number} is played, but no play is under way")
            if len(trick) > players or (len(trick) < players and number < len(tricks)):
                raise EuchreError(f"trick {number} has {len(trick)} cards instead of {players}")
            for card in map(parse_card, trick):
                if has(view.played, card) or card == self.discard:
                    raise EuchreError(f"{CARD_NAMES[card]} in trick {number} is given twice")
                self._give(view.turn, card)
                engine.announce(view, card)

    def finish(self, number: int, rules: Rules, score: list[int]) -> RecordedDeal:
        view = self.view
        unplayed = self.cards[view.dealer] & ~view.played
        if view.upcard_fate == PICKED_UP and unplayed and not engine.cards_held(view, view.dealer):
            self.discard = lowest(unplayed)
        self._check_for_revokes()
        if view.phase == PLAY and engine.result_is_certain(view):
            engine.settle(view)  # the last cards were thrown in
        discard = None if self.discard == NONE else CARD_NAMES[self.discard]
        history = Views(self.records)[0].history
        return RecordedDeal(
            number=number,
            rules=rules,
            score=score,
            dealer=int(view.dealer),
            upcard=CARD_NAMES[view.upcard],
            moves=[(seat, phase, action or discard) for seat, phase, action in history],
            comments=self.comments,
            cards=[[CARD_NAMES[card] for card in to_list(cards)] for cards in self.cards],
            finished=bool(view.phase == OVER),
            points=view.points.tolist(),
        )

    def _bid_of(self, call: str, alone: bool) -> int:
        word = call.strip().lower()
        if word == "pass":
            return PASS
        if word not in ("order", *SUIT_LETTERS.lower()):
            raise EuchreError(f"we do not play the call {call!r}, only Pass, Order, c, s, d and h")
        suit = printed_suit(int(self.view.upcard)) if word == "order" else parse_suit(word)
        return (ALONE if alone else CALL) + suit

    def _give(self, seat: int, card: int, again: bool = True) -> None:
        """Note that `seat` held `card`; `again` if that may be known already."""
        view, name = self.view, CARD_NAMES[card]
        picked_up = seat == view.dealer and view.upcard_fate == PICKED_UP
        if card == view.upcard and not picked_up:
            raise EuchreError(f"{name} is given twice: as the turned card and to seat {seat}")
        for other, cards in enumerate(self.cards):
            if has(cards, card) and (other != seat or not again):
                raise EuchreError(f"{name} is given twice: to seat {other} and to seat {seat}")
        self.cards[seat] |= bit(card)
        if size(self.cards[seat]) > HAND_SIZE + picked_up:
            raise EuchreError(f"seat {seat} would have more than {HAND_SIZE} cards with {name}")

    def _check_for_revokes(self) -> None:
        view = self.view
        held = [cards & ~to_set([self.discard] * (self.discard != NONE)) for cards in self.cards]
        if self.discard == NONE:  # any of the dealer's unplayed cards may be the discard
            held[view.dealer] &= view.played if view.upcard_fate == PICKED_UP else ~0
        trick = led = NONE
        for move in np.flatnonzero(view.move_phase[: view.moves] == PLAY):
            seat, card = int(view.move_seat[move]), int(view.move_action[move])
            if view.move_trick[move] != trick:
                trick, led = view.move_trick[move], SUIT_OF[view.trump, card]
            following = held[seat] & CARDS_IN[view.trump, led]
            if following and not has(following, card):
                raise EuchreError(
                    f"seat {seat} revokes in trick {trick + 1}: it plays {CARD_NAMES[card]} on a "
                    f"lead of {SUIT_WORDS[led]} while holding {CARD_NAMES[lowest(following)]}"
                )
            held[seat] &= ~bit(card)

    def _note(self, comments: notation.Comments, moves: int) -> None:
        """Keep the comments on the next `moves` moves. Any beyond them go with the last."""
        for index, texts in comments.items():
            move = int(self.view.moves) + min(int(index), moves - 1)
            self.comments.setdefault(max(move, 0), []).extend(texts)


def _is_unknown(card: str) -> bool:
    return card.strip().upper().startswith("X")
