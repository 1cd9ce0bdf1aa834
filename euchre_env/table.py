"""`Table`, a Python interface to one game for programs that play it move by move."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from euchre_env._support.bits import to_list
from euchre_env._support.jit import entry_point, without_dispatch
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_IDS, action_id, action_names
from euchre_env.core.cards import CARD_NAMES, CARDS, parse_card, parse_cards
from euchre_env.core.record_arrays import StateArray, empty_views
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
    State,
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
from euchre_env.render.text import all_hands, render_text
from euchre_env.view import View, Views

if TYPE_CHECKING:
    from euchre_env.render.replay import Replay

ONLY_TABLE = np.zeros(1, np.int64)  # The `tables` argument that selects a `Table`'s one state.


def _field_index(name: str) -> int:
    """Return where a view's field lies in a STATE record, in units of its own integer type.

    A STATE record starts with the current view, so the view's offsets hold for it too.
    """
    offset: int = VIEW.fields[name][1]  # type: ignore[index]
    return offset // VIEW[name].base.itemsize


_LEGAL = _field_index("legal")
_TURN = _field_index("turn")
_PHASE = _field_index("phase")
_SCORE = _field_index("score")
_POINTS = _field_index("points")

# The names in each bit set of legal actions so far. `lru_cache` would slow a playout by a tenth.
_LEGAL_NAMES: dict[int, list[str]] = {}


@dataclass(frozen=True)
class Deal:
    """The cards as dealt: five for each seat, clockwise from South, and the upcard."""

    hands: Sequence[str | Sequence[str]]
    upcard: str

    @classmethod
    def of(cls, deal: object) -> Self:
        """Accept either a `Deal` or a dict of its fields."""
        if isinstance(deal, cls):
            return deal
        if not isinstance(deal, Mapping) or set(deal) != {"hands", "upcard"}:
            raise EuchreError(f"a deal is a Deal, or a dict of 'hands' and 'upcard', not {deal!r}")
        return cls(**deal)

    def deck(self) -> list[int]:
        """Return the 24 card ids in order: each seat's hand, the upcard, and then the kitty."""
        if not isinstance(self.hands, list | tuple) or len(self.hands) != SEATS:
            raise EuchreError(f"a deal has a list of {SEATS} hands, not {self.hands!r}")
        dealt: list[int] = []
        for seat, hand in enumerate(map(parse_cards, self.hands)):
            if len(hand) != HAND_SIZE:
                raise EuchreError(f"seat {seat} must have {HAND_SIZE} cards, not {len(hand)}")
            dealt += hand
        dealt.append(parse_card(self.upcard))
        for position, card in enumerate(dealt):
            if card in dealt[:position]:
                raise EuchreError(f"{CARD_NAMES[card]} is given twice")
        kitty = [card for card in range(CARDS) if card not in dealt]
        return dealt + kitty


class Table:
    """One game of euchre, played a move at a time.

    It starts as game number `game` of `seed`. `deal`, `dealer` and `score` replace those of the
    first hand, and the actions in `history` are then taken.
    """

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
            self.record.current.score[:] = checked_score(score, rules)
        if deal is not None:
            self.record.deck[:] = Deal.of(deal).deck()
        if deal is not None or dealer is not None:
            if dealer is None:
                dealer = self.record.current.dealer
            _deal(self.states, whole_number("dealer", dealer, 0, SEATS - 1))
        for action in history:
            self.step(action)

    @classmethod
    def from_state(cls, state: StateArray | State) -> Self:
        """Return a table that holds a copy of one STATE record."""
        table = cls.__new__(cls)
        table.__setstate__(state.tobytes())  # type: ignore[union-attr]
        return table

    def __str__(self) -> str:
        return render_text(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_png_(self) -> bytes:
        from euchre_env.render.image import position_png  # Only pictures need Pillow.

        return position_png(self.view(), dict(enumerate(all_hands(self))))

    def __getstate__(self) -> bytes:
        return self._int32s.tobytes()

    def __setstate__(self, packed: bytes) -> None:
        # An unpickled array would have a copy of the dtype, on which Numba dispatches more slowly.
        memory = bytearray(packed)
        self.states: StateArray = np.frombuffer(memory, STATE)  # type: ignore[assignment]
        # Python reads a field through these a hundred times faster than from a NumPy record.
        self._int32s = memoryview(memory).cast("i")
        self._int64s = memoryview(memory).cast("q")

    def copy(self) -> Self:
        """Return an independent table in the same position, which will get the same later deals."""
        table = object.__new__(type(self))
        table.__setstate__(self.__getstate__())
        return table

    @property
    def record(self) -> State:
        """The underlying STATE record, including the hidden cards."""
        return self.states[0]

    @property
    def rules(self) -> Rules:
        """The house rules of this game."""
        return rules_from_record(self.record.current.rules)

    @property
    def turn(self) -> int:
        """The seat to act."""
        return self._int32s[_TURN]

    @property
    def legal(self) -> list[str]:
        """The names of the legal actions of the seat to act."""
        legal = self._int64s[_LEGAL]
        try:
            names = _LEGAL_NAMES[legal]
        except KeyError:
            names = _LEGAL_NAMES[legal] = action_names(legal)
        return names.copy()

    @property
    def legal_ids(self) -> list[int]:
        """The ids of the legal actions, in rising order."""
        return to_list(self._int64s[_LEGAL])

    @property
    def score(self) -> list[int]:
        """Each team's points in the game."""
        return self._int32s[_SCORE : _SCORE + TEAMS].tolist()

    @property
    def points(self) -> list[int]:
        """Each team's points for this hand, which are zero until it is over."""
        return self._int32s[_POINTS : _POINTS + TEAMS].tolist()

    @property
    def hand_is_over(self) -> bool:
        """Whether the hand has been played out, or thrown in because everyone passed."""
        return self._int32s[_PHASE] == OVER

    @property
    def game_is_over(self) -> bool:
        """Whether the game has been won, or truncated after 200 hands."""
        return self.hand_is_over and _game_is_over(self.states)

    @property
    def winner(self) -> int | None:
        """The team that has won the game, or None."""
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
        """The names of this hand's actions so far, including the hidden discard."""
        view = self.record.current
        actions = view.move_action[: view.moves]
        return action_names(np.where(actions == NONE, self.record.discard, actions))

    def step(self, action: str | int) -> None:
        """Take an action, given by name or id, for the seat to act."""
        # An exact name is looked up here, which saves a call on this hot path.
        if type(action) is str and action in ACTION_IDS:
            chosen = ACTION_IDS[action]
        else:
            chosen = action_id(action)
        if not _compiled_step(self.states, chosen):
            raise illegal_action(chosen, self.record.current.legal, f" for seat {self.turn}")

    def next_hand(self) -> None:
        """Deal the next hand. The current hand must be over, and the game must not be."""
        if not self.hand_is_over:
            raise EuchreError("the hand is not over")
        game_continues = deal_next_hands(self.states)[0]
        if not game_continues:
            raise EuchreError("the game is over")

    def replay(self) -> "Replay":
        """Return this hand's moves so far as an animation, with all the cards face up."""
        from euchre_env.render.replay import Replay

        table = Table(
            self.rules, deal=self.deal, dealer=self.view().dealer, score=score_before_hand(self)
        )
        positions = [table.copy()]
        for action in self.history:
            table.step(action)
            positions.append(table.copy())
        return Replay(positions)

    def views(self, seat: int | None = None) -> Views:
        """Return `view(seat)` as a batch of one, which is what `Agent.act` takes."""
        record = empty_views(1)
        seat = self.turn if seat is None else whole_number("seat", seat, 0, SEATS - 1)
        write_views(self.states, seat, record)
        return Views(record)

    def view(self, seat: int | None = None) -> View:
        """Return what `seat` knows. The default is the seat to act."""
        return self.views(seat)[0]


def score_before_hand(table: Table) -> list[int]:
    """Return each team's points in the game when the table's current hand began."""
    return [total - won for total, won in zip(table.score, table.points, strict=True)]


def table_of_cards(cards: Sequence[int], rules: Rules, dealer: int, score: Sequence[int]) -> Table:
    """Deal the ids of each seat's five cards and of the upcard. Nothing is checked, for speed."""
    table = Table.from_state(_blank_state(rules, *score))
    table.states["deck"] = [*cards, *set(range(CARDS)).difference(cards)]
    _deal(table.states, dealer)
    return table


@lru_cache
def _blank_state(rules: Rules, *score: int) -> StateArray:
    return Table(rules, score=score).states


def _step(states: StateArray, action: int) -> bool:
    """Take `action` if it is legal, and return whether it was."""
    legal = is_legal(states[0], action)
    if legal:
        engine.step(states[0], action)
    return legal


def _compile_step(states: StateArray, action: int) -> bool:
    """Compile `_step` on the first move. Later moves call the result with nothing in between."""
    global _compiled_step
    _compiled_step = without_dispatch(_step, states, action)
    return _compiled_step(states, action)


_compiled_step: Callable[[StateArray, int], bool] = _compile_step


@entry_point
def _game_is_over(states: StateArray) -> bool:
    return engine.game_is_over(states[0])


@entry_point
def _deal(states: StateArray, dealer: int) -> None:
    engine.deal(states[0], dealer)
