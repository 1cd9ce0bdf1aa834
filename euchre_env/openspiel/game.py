"""One hand of euchre as an OpenSpiel game: chance nodes for the deal, and then a `Table`.

The four players are the seats, and their action ids are those of the environments. A player's
return is its team's points less the other team's.

The deal is 21 chance nodes, each of which gives out one card by its id. The first five go to seat
0, the next five to seat 1, and so on. The last is the upcard. Afterwards `state.table` is the
position as a `Table`. An endgame has one chance node instead, whose outcome is the index of a deal.

The information state tensor is the environments' observation with absolute suits, which has perfect
recall. OpenSpiel's observation is the same as its information state. For any observer but that of
the public information and one player's cards, `make_observation` returns None.
`resample_from_infostate` draws uniformly among the states that the player cannot tell apart.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyspiel

from euchre_env.core.actions import ACTION_NAMES, ACTIONS
from euchre_env.core.cards import CARD_NAMES, CARDS
from euchre_env.core.engine import LONE_EUCHRE_POINTS
from euchre_env.core.rng import RANDOM_BITS
from euchre_env.core.state import HAND_SIZE, MAX_MOVES, SEAT_NAMES, SEATS, UPCARD_POSITION
from euchre_env.errors import EuchreError, whole_number
from euchre_env.observation import OBSERVATION_SIZE, SEGMENTS, decode
from euchre_env.openspiel.parameters import DEFAULTS, Setup, endgame_parameters
from euchre_env.sampling import sample_tables
from euchre_env.table import Table, table_of_cards

GAME_NAME = "python_euchre_rl"
_DEALT_CARDS = UPCARD_POSITION + 1
_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)

_GAME_TYPE = pyspiel.GameType(
    short_name=GAME_NAME,
    long_name="Euchre (euchre-rl)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=SEATS,
    min_num_players=SEATS,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=DEFAULTS,
)


class EuchreGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game("python_euchre_rl")` returns."""

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self.setup = Setup.of(parameters or {})
        most_points = max(self.setup.rules.lone_march_points, LONE_EUCHRE_POINTS)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(self.setup.endgame) or CARDS,
            num_players=SEATS,
            min_utility=-most_points,
            max_utility=most_points,
            utility_sum=0.0,
            max_game_length=MAX_MOVES,
        )
        super().__init__(_GAME_TYPE, info, dict(parameters or {}))

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling would leave out `setup`.
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "EuchreState":
        return EuchreState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 if self.setup.endgame else _DEALT_CARDS

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer | None":
        """The observer of the public information and one player's cards. Any other kind is None."""
        is_one_players = not isinstance(kind, pyspiel.IIGObservationType) or (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if parameters:
            raise EuchreError(f"the observer of {GAME_NAME} takes no parameters")
        return _Observer() if is_one_players else None

    def state_of(self, table: Table, seats_back: int = 0) -> "EuchreState":
        """The state of a whole hand with the cards and the moves of `table`.

        The player in seat `s` there is player `s - seats_back` here. The table's dealer must then
        be this game's, and so must its house rules, apart from the target score.
        """
        if self.setup.endgame or (table.view().dealer - seats_back) % SEATS != self.setup.dealer:
            raise EuchreError("the game must be a whole hand, with the same dealer as the table")
        if replace(table.rules, target_score=self.setup.rules.target_score) != self.setup.rules:
            raise EuchreError(f"the game has other house rules than the table's {table.rules}")
        deck = table.record.deck
        cards = np.roll(deck[:UPCARD_POSITION], -HAND_SIZE * seats_back).tolist()
        state = self.new_initial_state()
        for action in (*cards, int(deck[UPCARD_POSITION]), *map(ACTION_NAMES.index, table.history)):
            state.apply_action(action)
        return state


class EuchreState(pyspiel.State):  # type: ignore[misc]
    """A state of the game. Its `table` is the position, or None while the cards are dealt."""

    def __init__(self, game: EuchreGame) -> None:
        super().__init__(game)
        self.table: Table | None = None
        self._dealt: list[int] = []
        self._endgame_deals = len(game.setup.endgame)
        # OpenSpiel asks for the player several times a step.
        self._player = _CHANCE

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._endgame_deals:
            return [(deal, 1 / self._endgame_deals) for deal in range(self._endgame_deals)]
        outcomes = _uniform_over_cards(CARDS - len(self._dealt)).copy()
        for card in sorted(self._dealt, reverse=True):
            del outcomes[card]
        return outcomes

    def returns(self) -> list[float]:
        first, second = self.table.points if self.table else (0, 0)
        return [float(first - second), float(second - first)] * 2

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "EuchreState":
        """A state that `player` cannot tell from this one. All such states are equally likely."""
        if self.table is None:
            raise EuchreError("a state can be resampled only once the cards are dealt")
        game = self.get_game()
        if not self._endgame_deals:
            seed = int(sampler() * (1 << RANDOM_BITS))
            (table,) = sample_tables(self.table.view(player), 1, seed)
            return game.state_of(table)  # type: ignore[no-any-return]
        states = self._endgame_states_like(player)
        return states[min(int(sampler() * len(states)), len(states) - 1)]

    def _legal_actions(self, player: int) -> list[int]:
        assert self.table is not None
        return self.table.legal_ids

    def _apply_action(self, action: int) -> None:
        if self.table is not None:
            self.table.step(action)
        elif self._endgame_deals:
            deal = whole_number("the chance outcome", action, 0, self._endgame_deals - 1)
            self.table = self.get_game().setup.endgame[deal].copy()
        else:
            if action in self._dealt or not 0 <= action < CARDS:
                raise EuchreError(f"the chance outcome {action} is no card that is left to deal")
            self._dealt.append(action)
            if len(self._dealt) < _DEALT_CARDS:
                return
            setup = self.get_game().setup
            self.table = table_of_cards(self._dealt, setup.rules, setup.dealer, setup.score)
        self._player = _TERMINAL if self.table.hand_is_over else self.table.turn

    def _action_to_string(self, player: int, action: int) -> str:
        if player != _CHANCE:
            return ACTION_NAMES[action]
        return f"deal {action}" if self._endgame_deals else f"deal {CARD_NAMES[action]}"

    def _endgame_states_like(self, player: int) -> list["EuchreState"]:
        """Every state of the endgame in which `player` knows what it knows in this one."""
        assert self.table is not None
        view = self.table.view(player)
        game = self.get_game()
        start = len(game.setup.endgame[0].history)
        states = []
        for deal in range(self._endgame_deals):
            branches = [game.new_initial_state().child(deal)]
            for _, _, move in view.history[start:]:
                # A discard is hidden, so it may have been any card.
                branches = [
                    state.child(action)
                    for state in branches
                    for action in state.legal_actions()
                    if move in (None, ACTION_NAMES[action])
                ]
            states += [state for state in branches if state.table.view(player).key == view.key]
        return states

    def cards_dealt_to(self, player: int) -> list[int]:
        """The ids of the cards that chance has given to `player` so far, in rising order."""
        return sorted(self._dealt[HAND_SIZE * player : HAND_SIZE * (player + 1)])

    def __str__(self) -> str:
        if self.table is None:
            return " ".join(["Dealt:", *(CARD_NAMES[card] for card in self._dealt)])
        return str(self.table)


class _Observer:
    """The environments' observation, which has perfect recall and so is the information state."""

    def __init__(self) -> None:
        self.tensor = np.zeros(OBSERVATION_SIZE, np.float32)
        indices = decode(np.zeros(OBSERVATION_SIZE))
        ends = np.cumsum([indices[segment.name].size for segment in SEGMENTS])
        pieces = zip(SEGMENTS, np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {segment.name: piece.reshape(segment.shape or 1) for segment, piece in pieces}

    def set_from(self, state: EuchreState, player: int) -> None:
        if state.table is None:
            self.tensor.fill(0)
            self.dict["hand"][state.cards_dealt_to(player)] = 1
        else:
            observations, _ = state.table.views(player).observations()
            self.tensor[:] = observations[0]

    def string_from(self, state: EuchreState, player: int) -> str:
        if state.table is None:
            cards = (CARD_NAMES[card] for card in state.cards_dealt_to(player))
            return f"{SEAT_NAMES[player]} holds {' '.join(cards)}"
        view = state.table.view(player)
        moves = ", ".join(action or view.discard or "discard" for _, _, action in view.history)
        return f"{SEAT_NAMES[player]} holds {' '.join(view.hand)}; upcard {view.upcard}; {moves}"


def endgame(tables: Iterable[Table]) -> EuchreGame:
    """The game that starts from one of `tables`, which one chance node picks uniformly.

    They must be at the same position, and differ only in the hidden cards. List a table twice to
    give it twice the weight.
    """
    if isinstance(tables, Table):
        raise EuchreError("an endgame takes a list of tables, one for each deal")
    return pyspiel.load_game(GAME_NAME, endgame_parameters(list(tables)))  # type: ignore[no-any-return]


@cache
def _uniform_over_cards(cards_left: int) -> list[tuple[int, float]]:
    return [(card, 1 / cards_left) for card in range(CARDS)]


pyspiel.register_game(_GAME_TYPE, EuchreGame)
