"""One table, for programs that play a game move by move."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from euchre_env._support.jit import entry_point, without_dispatch
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_IDS, action_id, action_names, names_in
from euchre_env.core.cards import CARD_NAMES, CARDS, parse_card, parse_cards
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import (
    HAND_SIZE,
    NONE,
    OVER,
    SEATS,
    STATE,
    TEAMS,
    UPCARD_POSITION,
    VIEW,
    Array,
)
from euchre_env.core.state_arrays import (
    checked_score,
    deal_next_hands,
    illegal_action,
    is_legal,
    new_tables,
    rules_from_record,
    write_views,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.render.text import render_text
from euchre_env.view import View, Views

ONLY_TABLE = np.zeros(1, np.int64)
# Places in a STATE record, which starts with a view, counted in numbers of the field's own size.
_LEGAL, _TURN, _PHASE, _SCORE, _POINTS = (
    VIEW.fields[name][1] // VIEW[name].base.itemsize  # type: ignore[index]
    for name in ("legal", "turn", "phase", "score", "points")
)


@dataclass(frozen=True)
class Deal:
    """Each seat's five cards, from South clockwise, and the turned card."""

    hands: Sequence[str | Sequence[str]]
    upcard: str

    @classmethod
    def of(cls, deal: object) -> Self:
        """A deal from a `Deal`, or from a dict of its fields."""
        if isinstance(deal, cls):
            return deal
        if not isinstance(deal, Mapping) or set(deal) != {"hands", "upcard"}:
            raise EuchreError(f"a deal is a Deal, or a dict of 'hands' and 'upcard', not {deal!r}")
        return cls(**deal)

    def deck(self) -> list[int]:
        """The 24 card ids in the order of `State.deck`."""
        if not isinstance(self.hands, list | tuple) or len(self.hands) != SEATS:
            raise EuchreError(f"a deal has a list of {SEATS} hands, not {self.hands!r}")
        dealt: list[int] = []
        for seat, hand in enumerate(map(parse_cards, self.hands)):
            if len(hand) != HAND_SIZE:
                raise EuchreError(f"seat {seat} must have {HAND_SIZE} cards, not {len(hand)}")
            dealt += hand
        dealt = parse_cards(CARD_NAMES[card] for card in [*dealt, parse_card(self.upcard)])
        return dealt + [card for card in range(CARDS) if card not in dealt]


class Table:
    """A game at one table. It starts from game `game` of `seed`, or from the position given."""

    def __init__(
        self,
        rules: Rules = DEFAULT_RULES,
        *,
        seed: int = 0,
        game: int = 0,
        deal: Deal | Mapping[str, Any] | None = None,
        dealer: int | None = None,
        score: Sequence[int] | None = None,
        history: Iterable[str | int] = (),
    ) -> None:
        rules = Rules.of(rules)
        self.__setstate__(new_tables(seed, [game], rules).tobytes())
        if score is not None:
            self.record.current.score = checked_score(score, rules)
        if deal is not None:
            self.record.deck = Deal.of(deal).deck()
        if deal is not None or dealer is not None:
            dealer = self.record.current.dealer if dealer is None else dealer
            _deal(self.states, whole_number("dealer", dealer, 0, SEATS - 1))
        for action in history:
            self.step(action)

    @classmethod
    def from_state(cls, state: Array | np.void) -> Self:
        """A table with a copy of one STATE record."""
        table = cls.__new__(cls)
        table.__setstate__(state.tobytes())
        return table

    def __str__(self) -> str:
        return render_text(self)

    def __getstate__(self) -> bytes:
        return self._numbers.tobytes()

    def __setstate__(self, packed: bytes) -> None:
        # Going through bytes restores the very dtype object that Numba dispatches fastest on.
        memory = bytearray(packed)
        self.states = np.frombuffer(memory, STATE)
        # Python reads one field from these a hundred times faster than from a NumPy record.
        self._numbers, self._wide_numbers = (
            memoryview(memory).cast("i"),
            memoryview(memory).cast("q"),
        )

    def copy(self) -> Self:
        """A table of its own that plays on as this one would, with the same later deals."""
        table = object.__new__(type(self))
        table.__setstate__(self.__getstate__())
        return table

    @property
    def record(self) -> Any:
        """The STATE record itself, hidden cards included."""
        return self.states[0]

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return rules_from_record(self.record.current.rules)

    @property
    def turn(self) -> int:
        """The seat to act."""
        return self._numbers[_TURN]

    @property
    def legal(self) -> list[str]:
        """The names of that seat's legal actions."""
        return [*names_in(self._wide_numbers[_LEGAL])]

    @property
    def score(self) -> list[int]:
        """Each team's points in the game."""
        return self._numbers[_SCORE : _SCORE + TEAMS].tolist()

    @property
    def points(self) -> list[int]:
        """What this hand paid each team: zeros until it is over."""
        return self._numbers[_POINTS : _POINTS + TEAMS].tolist()

    @property
    def hand_is_over(self) -> bool:
        """Whether the hand is played out or thrown in."""
        return self._numbers[_PHASE] == OVER

    @property
    def game_is_over(self) -> bool:
        """Whether the game is won or cut off."""
        return self.hand_is_over and _game_is_over(self.states)

    @property
    def winner(self) -> int | None:
        """The team that has won the game, if one has."""
        team = engine.winner(self.record.current)
        return None if team == NONE else team

    @property
    def deal(self) -> Deal:
        """This hand's cards as they were dealt."""
        deck = self.record.deck
        hands = np.sort(deck[:UPCARD_POSITION].reshape(SEATS, HAND_SIZE))
        return Deal([action_names(hand) for hand in hands], CARD_NAMES[deck[UPCARD_POSITION]])

    @property
    def history(self) -> list[str]:
        """This hand's actions, with the discard."""
        view = self.record.current
        actions = view.move_action[: view.moves]
        return action_names(np.where(actions == NONE, self.record.discard, actions))

    def step(self, action: str | int) -> None:
        """The seat to act takes an action, given by name or id."""
        chosen = ACTION_IDS.get(action) if type(action) is str else None
        if chosen is None:
            chosen = action_id(action)
        if not _direct_step()(self.states, chosen):
            raise illegal_action(chosen, self.record.current.legal, f" for seat {self.turn}")

    def next_hand(self) -> None:
        """Deal again, once a hand is over and the game is not."""
        if not self.hand_is_over or not deal_next_hands(self.states)[0]:
            raise EuchreError("the game is over" if self.hand_is_over else "the hand is not over")

    def views(self, seat: int | None = None) -> Views:
        """`view` as a batch of one, which is what agents take."""
        records = np.empty(1, VIEW)
        seat = self.turn if seat is None else whole_number("seat", seat, 0, SEATS - 1)
        write_views(self.states, seat, records)
        return Views(records)

    def view(self, seat: int | None = None) -> View:
        """What `seat` knows; by default the seat to act."""
        return self.views(seat)[0]


@entry_point
def _step(states: Array, action: int) -> bool:
    legal = is_legal(states[0], action)
    if legal:
        engine.step(states[0], action)
    return legal


@cache
def _direct_step() -> Callable[[Array, int], bool]:
    return without_dispatch(_step, np.zeros(1, STATE), 0)


@entry_point
def _game_is_over(states: Array) -> bool:
    return engine.game_is_over(states[0])


@entry_point
def _deal(states: Array, dealer: int) -> None:
    engine.deal(states[0], dealer)
