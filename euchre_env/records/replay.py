"""Replaying one recorded deal on the engine, given its upcard and its trump suit.

The engine runs on the public state alone, since a file need not show the hands. It stops at the
first card that stays unknown. From there on, only what every possible line of play shares is kept.
"""

from euchre_env._support.bits import bit, has, lowest, size
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ALONE, CALL, PASS, action_names
from euchre_env.core.cards import CARD_NAMES, CARDS_IN, SUIT_OF, SUIT_WORDS
from euchre_env.core.record_arrays import blank_views
from euchre_env.core.rules import Rules
from euchre_env.core.state import BID, DEFEND, DISCARD, NONE, OVER, PLAY, SEATS, TRICKS
from euchre_env.core.state_arrays import rules_record
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.card_names import CardNames
from euchre_env.records.deal import RecordedDeal, reveal_discard
from euchre_env.records.deduction import LineOfPlay, Trick, possible_lines, union
from euchre_env.records.known_cards import KnownCards
from euchre_env.view import Move, Views


def replay(deal: notation.Deal, rules: Rules, names: CardNames, upcard: int) -> RecordedDeal:
    """Replay `deal` from a score of 0-0, with `upcard` turned up and any call in `names.trump`.

    Raises `EuchreError` if the deal then breaks the rules.
    """
    replayer = _Replayer(deal.initial_state, rules, names, upcard)
    alone = any(phase.is_alone for phase in deal.phases)  # A file may say so in either phase.
    for phase in deal.phases:
        if isinstance(phase, notation.Bidding):
            replayer.bid(phase, alone)
        else:
            replayer.play(phase)
    return replayer.finish(deal.deal_number)


class _Replayer:
    """The state of one replay. Call `bid` and `play` for the phases there are, then `finish`."""

    def __init__(
        self, initial_state: notation.InitialState, rules: Rules, names: CardNames, upcard: int
    ) -> None:
        self.rules = rules
        self.names = names
        self.record = blank_views(1)
        self.view = self.record[0]
        self.record["rules"] = rules_record(rules)
        engine.open_bidding(self.view, initial_state.dealer, upcard)
        recorded_hands = [list(map(names.candidates, hand)) for hand in initial_state.player_cards]
        self.known = KnownCards(self.view, recorded_hands)
        self.comments: dict[int, list[str]] = {}
        self.later_moves: list[Move] = []  # These start at the unknown card that stops the engine.

    def bid(self, bidding: notation.Bidding, alone: bool) -> None:
        """Replay the calls, the discard and any lone defence."""
        view = self.view
        if bidding.card_exchanges:
            raise EuchreError("we do not play a rule under which cards are exchanged")
        self._add_comments(bidding.call_annotations, len(bidding.calls))
        trump_call = (ALONE if alone else CALL) + self.names.trump
        for number, call in enumerate(bidding.calls, 1):
            if view.phase != BID:
                raise EuchreError(f"call {number} comes after the bidding has ended")
            action = PASS if call == "Pass" else trump_call
            if not has(engine.legal_actions(view), action):
                raise EuchreError(f"call {number}, {ACTION_NAMES[action]}, is against the rules")
            engine.apply_public_action(view, action)

        if view.phase == DISCARD:
            self.known.add_upcard()
            engine.apply_public_action(view, NONE)
        if bidding.discard:
            self.known.set_possible_discards(self.names.candidates(bidding.discard))

        defends_alone = False
        while view.phase == DEFEND:
            defends_alone = view.turn == bidding.alone_defender
            engine.apply_public_action(view, ALONE + view.trump if defends_alone else PASS)
        if bidding.alone_defender != NONE and not defends_alone:
            raise EuchreError(f"seat {bidding.alone_defender} may not defend alone here")

    def play(self, trick_play: notation.TrickPlay) -> None:
        """Replay the tricks, after deducing what can be known about any partly named cards."""
        tricks = [tuple(map(self.names.candidates, trick)) for trick in trick_play.tricks if trick]
        self._check_trick_sizes(tricks)
        plays = [candidates for trick in tricks for candidates in trick]
        self._add_comments(trick_play.play_annotations, len(plays))

        lines = []
        if any(size(candidates) > 1 for candidates in plays):
            lines = possible_lines(self.view, tricks, self.known.hands_at_first_lead())
        # Without any line the plays stay as recorded, so that an earlier error is found first.
        if lines:
            plays = [union(line.candidates[play] for line in lines) for play in range(len(plays))]

        for play, candidates in enumerate(plays):
            if size(candidates) == 1:
                self._play_card(lowest(candidates))
                continue
            if not lines:
                raise EuchreError(
                    "whatever its unknown cards are, one comes twice or a seat revokes"
                )
            self._keep_agreed_plays(lines, plays, first_unknown=play)
            self._score_if_agreed(lines)
            break

    def finish(self, number: int) -> RecordedDeal:
        """Make the deductions and checks that need the whole deal, and return the result."""
        view = self.view
        known = self.known
        known.deduce_dealt_hands()
        known.deduce_discard()
        self._check_for_revokes()
        if view.phase == PLAY and engine.result_is_certain(view):
            engine.score_hand(view)  # Players often stop once the last tricks cannot matter.

        discard = None if known.discard == NONE else CARD_NAMES[known.discard]
        history = Views(self.record)[0].history
        possible_discards = known.possible_discards if known.picked_up(view.dealer) else 0
        return RecordedDeal(
            number=number,
            rules=self.rules,
            score=[0, 0],
            dealer=int(view.dealer),
            upcard=CARD_NAMES[view.upcard],
            moves=reveal_discard(history, discard) + self.later_moves,
            comments=self.comments,
            cards=[action_names(cards) for cards in known.held],
            possible_discards=action_names(possible_discards),
            finished=bool(view.phase == OVER),
            points=view.points.tolist(),
            notes=[],
        )

    def _check_trick_sizes(self, tricks: list[Trick]) -> None:
        """Every trick needs one card from each active seat, but the last may be incomplete."""
        players = SEATS - size(self.view.sitting_out)
        for number, trick in enumerate(tricks, 1):
            if self.view.phase != PLAY or number > TRICKS:
                raise EuchreError(f"trick {number} is played, but no play is under way")
            is_last = number == len(tricks)
            if len(trick) > players or (len(trick) < players and not is_last):
                raise EuchreError(f"trick {number} has {len(trick)} cards instead of {players}")

    def _play_card(self, card: int) -> None:
        view = self.view
        if has(view.played, card) or card == self.known.discard:
            trick_number = engine.tricks_played(view) + 1
            raise EuchreError(f"{CARD_NAMES[card]} in trick {trick_number} is given twice")
        self.known.add_play(view.turn, card)
        engine.apply_public_action(view, card)

    def _keep_agreed_plays(
        self, lines: list[LineOfPlay], plays: list[int], first_unknown: int
    ) -> None:
        """Record the plays from `first_unknown` on for which every line has the same seat.

        The list of moves cannot have gaps, so it ends at the first disagreement. A later play
        still shows who held its card.
        """
        has_gap = False
        for play in range(first_unknown, len(plays)):
            seats = {line.seats[play] for line in lines}
            if len(seats) > 1:
                has_gap = True
                continue
            seat = seats.pop()
            name = None
            if size(plays[play]) == 1:
                card = lowest(plays[play])
                name = CARD_NAMES[card]
                self.known.add_play(seat, card)
            if not has_gap:
                self.later_moves.append((seat, "play", name))

    def _score_if_agreed(self, lines: list[LineOfPlay]) -> None:
        """Score the hand if every line gives the same points, however any unplayed tricks go."""
        view = self.view
        makers = engine.team_of(view.maker)
        makers_tricks = [
            sum(engine.team_of(winner) == makers for winner in line.winners) for line in lines
        ]
        unplayed_tricks = TRICKS - len(lines[0].winners)
        fewest = min(makers_tricks)
        most = max(makers_tricks) + unplayed_tricks
        results = {engine.result_for_tricks(view, tricks) for tricks in range(fewest, most + 1)}
        if len(results) == 1:
            view.tricks_won[makers] = fewest
            engine.score_hand(view)

    def _check_for_revokes(self) -> None:
        """Raise if a seat failed to follow suit while it certainly held a card of that suit."""
        view = self.view
        hands = zip(self.known.hands_at_first_lead(), self.known.played, strict=True)
        held = [hand.certain | played for hand, played in hands]
        trick = NONE
        led_suit = NONE
        for move in range(view.moves):
            if view.move_phase[move] != PLAY:
                continue
            seat = int(view.move_seat[move])
            card = int(view.move_action[move])
            if view.move_trick[move] != trick:
                trick = view.move_trick[move]
                led_suit = SUIT_OF[view.trump, card]
            in_led_suit = held[seat] & CARDS_IN[view.trump, led_suit]
            if in_led_suit and not has(in_led_suit, card):
                withheld = CARD_NAMES[lowest(in_led_suit)]
                raise EuchreError(
                    f"seat {seat} revokes in trick {trick + 1}: it plays {CARD_NAMES[card]} on a "
                    f"lead of {SUIT_WORDS[led_suit]} while holding {withheld}"
                )
            held[seat] &= ~bit(card)

    def _add_comments(self, comments: notation.Comments, moves_in_phase: int) -> None:
        """Keep the comments on the phase that starts now. Any past its end go to its last move."""
        for index, texts in comments.items():
            index_in_phase = min(int(index), moves_in_phase - 1)
            move = max(int(self.view.moves) + index_in_phase, 0)
            self.comments.setdefault(move, []).extend(texts)
