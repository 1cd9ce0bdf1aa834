"""The agents that play West, North and East at the browser table."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import NamedTuple

from euchre_agents.agent import Agent
from euchre_agents.rollout.memory import SeatWithMemory, Turns
from euchre_agents.rollout.seating import seat_agents
from euchre_agents.specs import BUILT_IN_NAMES, BUILT_IN_PREFIX, as_built_in, make
from euchre_env.text import encodable


def menu_name(spec: str) -> str:
    """Return an agent's name in the menu and in records. JSON can carry it, unlike some paths."""
    return encodable(spec.removeprefix(BUILT_IN_PREFIX))


class _Occupant(NamedTuple):
    name: str
    agent: Agent
    cleanup: ExitStack  # Closing it ends the seat's process, if there is one.


class AgentSeats:
    """Loads the menu's agents, seats them, and closes them.

    Agents are seated as in a match, so a user's agent runs in a separate process for each seat.
    """

    def __init__(self, extra_specs: Iterable[str]) -> None:
        specs = (*map(as_built_in, BUILT_IN_NAMES), *extra_specs)
        self._specs = {menu_name(spec): spec for spec in specs}
        self._loaded: dict[str, Agent] = {}
        self._occupants: dict[int, _Occupant] = {}
        # These outlast a failure, so that an agent with memory can catch up when it is reloaded.
        self._turns: dict[int, Turns] = {}

    @property
    def names(self) -> tuple[str, ...]:
        """The agents that the page may choose from."""
        return tuple(self._specs)

    def load(self, name: str) -> Agent:
        """Return the agent that is shared by all seats. Only `in_seat` may show it their cards."""
        if name not in self._loaded:
            self._loaded[name] = make(self._specs[name])
        return self._loaded[name]

    def in_seat(self, seat: int, name: str) -> Agent:
        """Return the agent `name` as it plays in `seat`, and seat it first if need be."""
        if seat not in self._occupants:
            cleanup = ExitStack()
            (agent,) = cleanup.enter_context(seat_agents([self.load(name)])).agents
            assert agent is not None
            if isinstance(agent, SeatWithMemory):
                agent.turns = self._turns.setdefault(seat, {})
            self._occupants[seat] = _Occupant(name, agent, cleanup)
        return self._occupants[seat].agent

    def start_game(self, names: Mapping[int, str]) -> None:
        """Vacate the seats that `names` gives to other agents, and forget the last game's turns."""
        for seat, name in names.items():
            if seat in self._occupants and self._occupants[seat].name != name:
                self._occupants.pop(seat).cleanup.close()
        for turns in self._turns.values():
            turns.clear()

    def unload(self, name: str) -> None:
        """Close an agent in all its seats. Its next move loads it afresh."""
        # The stack runs every step, even if one of them fails.
        with ExitStack() as closing:
            if name in self._loaded:
                closing.callback(self._loaded.pop(name).close)
            for seat, occupant in list(self._occupants.items()):
                if occupant.name == name:
                    closing.push(self._occupants.pop(seat).cleanup)

    def close(self) -> None:
        with ExitStack() as closing:
            for name in self._loaded:
                closing.callback(self.unload, name)
