"""One recorded deal on the engine. Hands that the file leaves out are inferred from the play."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from euchre_env._support.bits import bit, has, lowest, size, to_list, to_set
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ALONE, CALL, PASS, action_names
from euchre_env.core.cards import CARD_NAMES, CARDS_IN, DECK, SUIT_OF, SUIT_WORDS
from euchre_env.core.rules import Rules
from euchre_env.core.state import (
    BID,
    DEFEND,
    DISCARD,
    HAND_SIZE,
    NONE,
    OVER,
    PICKED_UP,
    PLAY,
    SEATS,
    TRICKS,
    VIEW,
)
from euchre_env.core.state_arrays import rules_record
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.card_names import CardNames
from euchre_env.records.deal import RecordedDeal
from euchre_env.records.deduction import Holding, Line, possible_lines, rest_of_hand, union
from euchre_env.view import Move, Views


def replay(deal: notation.Deal, rules: Rules, names: CardNames, upcard: int) -> RecordedDeal:
    """The deal as at 0-0, given its turned card and, by `names`, the suit of any call."""
    table = _Replay(deal.initial_state, rules, names, upcard)
    for phase in deal.phases:
        if isinstance(phase, notation.Bidding):
            table.bid(phase, alone=any(part.is_alone for part in deal.phases))
        else:
            table.play(phase)
    return table.finish(deal.deal_number, rules)


class _Replay:
    def __init__(
        self, start: notation.InitialState, rules: Rules, names: CardNames, upcard: int
    ) -> None:
        self.records, self.names = np.zeros(1, VIEW), names
        self.view: Any = self.records[0]
        self.view["rules"] = rules_record(rules)[0]
        engine.open_bidding(self.view, start.dealer, upcard)
        self.cards, self.played = [0] * SEATS, [0] * SEATS
        self.discard, self.possible_discards = NONE, DECK
        self.comments: dict[int, list[str]] = {}
        self.later_moves: list[Move] = []  # from the first unknown card, where the engine stops
        self.written = [list(map(names.cards, hand)) for hand in start.player_cards]
        self.written += [[]] * (SEATS - len(self.written))
        for seat, hand in enumerate(self.written):
            for cards in hand:
                if size(cards) == 1:
                    self._give(seat, lowest(cards), again=False)
            if len(hand) > HAND_SIZE:
                raise EuchreError(f"seat {seat} is dealt {len(hand)} cards instead of {HAND_SIZE}")

    def bid(self, bidding: notation.Bidding, alone: bool) -> None:
        view = self.view
        if bidding.card_exchanges:
            raise EuchreError("we do not play a rule under which cards are exchanged")
        self._note(bidding.call_annotations, len(bidding.calls))
        for number, call in enumerate(bidding.calls, 1):
            if view.phase != BID:
                raise EuchreError(f"call {number} comes after the bidding has ended")
            action = PASS if call == "Pass" else (ALONE if alone else CALL) + self.names.trump
            if not has(engine.legal_actions(view), action):
                raise EuchreError(f"call {number}, {ACTION_NAMES[action]}, is against the rules")
            engine.apply_public_action(view, action)
        if view.phase == DISCARD:
            self.cards[view.dealer] |= bit(view.upcard)
            engine.apply_public_action(view, NONE)
        if bidding.discard:
            self._discard_one_of(self.names.cards(bidding.discard))
        asked = False
        while view.phase == DEFEND:
            asked = view.turn == bidding.alone_defender
            engine.apply_public_action(view, ALONE + view.trump if asked else PASS)
        if bidding.alone_defender != NONE and not asked:
            raise EuchreError(f"seat {bidding.alone_defender} may not defend alone here")

    def play(self, play: notation.TrickPlay) -> None:
        view, players = self.view, SEATS - size(self.view.sitting_out)
        tricks = [tuple(map(self.names.cards, trick)) for trick in play.tricks if trick]
        for number, trick in enumerate(tricks, 1):
            if view.phase != PLAY or number > TRICKS:
                raise EuchreError(f"trick {number} is played, but no play is under way")
            if len(trick) > players or (len(trick) < players and number < len(tricks)):
                raise EuchreError(f"trick {number} has {len(trick)} cards instead of {players}")
        plays, lines = [cards for trick in tricks for cards in trick], []
        self._note(play.play_annotations, len(plays))
        if any(size(cards) > 1 for cards in plays):
            lines = possible_lines(view, tricks, list(self._holdings()))
        if lines:
            plays = list(map(union, zip(*(line.cards for line in lines), strict=True)))
        for index, cards in enumerate(plays):
            if size(cards) > 1:
                self._play_beyond_engine(lines, plays, index)
                break
            card = lowest(cards)
            if has(view.played, card) or card == self.discard:
                number = index // players + 1
                raise EuchreError(f"{CARD_NAMES[card]} in trick {number} is given twice")
            self._show(view.turn, card)
            engine.apply_public_action(view, card)

    def finish(self, number: int, rules: Rules) -> RecordedDeal:
        view = self.view
        self._complete_hands()
        self._deduce_discard()
        self._check_for_revokes()
        if view.phase == PLAY and engine.result_is_certain(view):
            engine.score_hand(view)  # the last cards were thrown in
        discard = None if self.discard == NONE else CARD_NAMES[self.discard]
        history = Views(self.records)[0].history
        moves = [(seat, phase, action or discard) for seat, phase, action in history]
        return RecordedDeal(
            number=number,
            rules=rules,
            score=[0, 0],
            dealer=int(view.dealer),
            upcard=CARD_NAMES[view.upcard],
            moves=moves + self.later_moves,
            comments=self.comments,
            cards=[[CARD_NAMES[card] for card in to_list(cards)] for cards in self.cards],
            possible_discards=action_names(self.possible_discards * self._picked_up(view.dealer)),
            finished=bool(view.phase == OVER),
            points=view.points.tolist(),
            notes=[],
        )

    def _play_beyond_engine(self, lines: list[Line], plays: list[int], start: int) -> None:
        """Keep what every line agrees on: who played which card, and what the hand paid."""
        if not lines:
            raise EuchreError("whatever its unknown cards are, one comes twice or a seat revokes")
        view, in_order = self.view, True
        for index, cards in enumerate(plays[start:], start):
            seat, *others = {line.seats[index] for line in lines}
            name = CARD_NAMES[lowest(cards)] if size(cards) == 1 else None
            if name and not others:
                self._show(seat, lowest(cards))
            if in_order := in_order and not others:
                self.later_moves.append((seat, "play", name))
        makers, open_tricks = engine.team_of(view.maker), TRICKS - len(lines[0].winners)
        taken = {sum(engine.team_of(seat) == makers for seat in line.winners) for line in lines}
        totals = range(min(taken), max(taken) + open_tricks + 1)
        if len({engine.result_for_tricks(view, tricks) for tricks in totals}) == 1:
            view.tricks_won[makers] = min(taken)
            engine.score_hand(view)

    def _picked_up(self, seat: int) -> bool:
        return bool(seat == self.view.dealer and self.view.upcard_fate == PICKED_UP)

    def _unseen(self) -> int:
        return int(DECK & ~union(self.cards) & ~bit(self.view.upcard))

    def _holdings(self) -> Iterator[Holding]:
        for seat, hand in enumerate(self.written):
            own = int(self.cards[seat]) & ~to_set([self.discard] * (self.discard != NONE))
            dealt = union(hand) if len(hand) == HAND_SIZE else DECK
            kept = own & ~self.possible_discards if self._picked_up(seat) else own
            yield Holding(certain=kept, possible=own | (dealt & self._unseen()))

    def _complete_hands(self) -> None:
        for seat, hand in enumerate(self.written):
            if all(size(cards) == 1 for cards in hand):
                continue
            shown = self.cards[seat] & ~bit(self.view.upcard)
            rest = rest_of_hand(hand, shown, self._unseen())
            if rest is None:
                raise EuchreError(f"the cards of seat {seat} do not fit its playerCards")
            self.cards[seat] |= rest

    def _deduce_discard(self) -> None:
        dealer = self.view.dealer
        if self._picked_up(dealer) and self.discard == NONE:
            held = self.cards[dealer] | self._unseen() * (size(self.cards[dealer]) <= HAND_SIZE)
            self._discard_one_of(self.possible_discards & held & ~self.played[dealer])

    def _discard_one_of(self, cards: int) -> None:
        view, self.possible_discards = self.view, int(cards)
        if not cards:
            raise EuchreError("none of the dealer's cards fits the discard")
        if size(cards) == 1 and self._picked_up(view.dealer):
            self.discard = lowest(cards)
        # A dealer who sits out may have gone through the motions.
        if size(cards) == 1 and lowest(cards) != view.upcard:
            self._give(view.dealer, lowest(cards))

    def _show(self, seat: int, card: int) -> None:
        self._give(seat, card)
        self.played[seat] |= bit(card)

    def _give(self, seat: int, card: int, again: bool = True) -> None:
        """Note that `seat` held `card`; `again` if that may be known already."""
        name, picked_up = CARD_NAMES[card], self._picked_up(seat)
        if card == self.view.upcard and not picked_up:
            raise EuchreError(f"{name} is given twice: as the turned card and to seat {seat}")
        for other, cards in enumerate(self.cards):
            if has(cards, card) and (other != seat or not again):
                raise EuchreError(f"{name} is given twice: to seat {other} and to seat {seat}")
        self.cards[seat] |= bit(card)
        if size(self.cards[seat]) > HAND_SIZE + picked_up:
            raise EuchreError(f"seat {seat} would have more than {HAND_SIZE} cards with {name}")

    def _check_for_revokes(self) -> None:
        view = self.view
        holdings = zip(self._holdings(), self.played, strict=True)
        held = [holding.certain | played for holding, played in holdings]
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
