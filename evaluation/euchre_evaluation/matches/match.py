"""The description of a match: who plays, how much, on which deals and under which rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.pool import LoadedPool, Player, members_of, sample_member
from euchre_env._support.jit import entry_point
from euchre_env.core.rng import fold_in, uniform
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS, Array
from euchre_env.errors import EuchreError, whole_number

DEFAULT_GAMES = 2000
MAX_COUNT = 10**10
HANDS_PER_GAME = 11  # This is the mean between good players, rounded. It only sizes work.

ROLES = ("a", "b", "partner_a", "partner_b")
A, B, PARTNER_A, PARTNER_B = range(len(ROLES))
# This gives the role by table and seat. A is in team 0 at table 0, and in team 1 at table 1.
SEATING = np.array([[A, B, PARTNER_A, PARTNER_B], [B, A, PARTNER_B, PARTNER_A]])

_POOL_STREAM = -2  # The deals and the agents' random bits use a seed's streams from 0 up.


@dataclass(frozen=True)
class Size:
    """The length of a match. A board is a whole game or a single hand, played at every table."""

    boards: int
    whole_games: bool
    tables: int = TEAMS  # Self-play needs only one, as a second table would repeat the first.

    @classmethod
    def games(cls, count: int, name: str = "games") -> "Size":
        """Check a number of games that counts both tables. Errors call it `name`."""
        return cls(_boards(name, count), whole_games=True)

    @classmethod
    def hands(cls, count: int, name: str = "hands") -> "Size":
        """Check a number of single hands at 0-0 that counts both tables."""
        return cls(_boards(name, count), whole_games=False)

    @classmethod
    def of(cls, games: int | None, hands: int | None, default: "Size | None" = None) -> "Size":
        """Check a user's choice of `games` or `hands`. With neither, it is 2,000 games."""
        if games is not None and hands is not None:
            raise EuchreError("give a number of games or a number of hands, not both")
        if games is not None:
            return cls.games(games)
        if hands is not None:
            return cls.hands(hands)
        return default or cls.games(DEFAULT_GAMES)

    @property
    def count(self) -> int:
        """The number of games or single hands at all the tables."""
        return self.tables * self.boards

    @property
    def unit(self) -> str:
        return "games" if self.whole_games else "hands"

    @property
    def hands_per_board(self) -> int:
        """Roughly how many hands a board takes at all the tables."""
        return self.tables * (HANDS_PER_GAME if self.whole_games else 1)


@dataclass(frozen=True)
class Match:
    """A against B, each with a partner who by default is the same player.

    Each board draws a member from each pool, who plays all that pool's seats at both tables.
    """

    a: Player
    b: Player
    size: Size
    seed: int
    rules: Rules = DEFAULT_RULES
    partner_a: Player | None = None
    partner_b: Player | None = None

    @classmethod
    def self_play(
        cls, agent: Agent, games: int, seed: int, rules: Rules = DEFAULT_RULES
    ) -> "Match":
        """Whole games at one table, with `agent` in all four seats."""
        return cls(agent, agent, Size(games, whole_games=True, tables=1), seed, rules)

    @property
    def players(self) -> Sequence[Player]:
        """The players in the order of `ROLES`."""
        return (self.a, self.b, self.partner_a or self.a, self.partner_b or self.b)

    @property
    def by_role(self) -> dict[str, Player]:
        return dict(zip(ROLES, self.players, strict=True))

    @property
    def agents(self) -> list[Agent]:
        """The players, with each pool's members in its place."""
        return [agent for player in self.players for agent in members_of(player)]

    @property
    def has_equal_teams(self) -> bool:
        """Whether the two teams are known to be the same."""
        a, b, partner_a, partner_b = self.players
        return _are_same(a, b) and _are_same(partner_a, partner_b)

    def drawn_members(self, boards: Array) -> Array:
        """`[boards, ROLES]`: the index among its members of whoever plays for each player."""
        drawn = np.zeros((len(boards), len(ROLES)), np.int64)
        for role, player in enumerate(self.players):
            if isinstance(player, LoadedPool):
                first_role = self.players.index(player)
                drawn[:, role] = _draw_members(player.cdf, self.seed, first_role, boards)
        return drawn


def _boards(name: str, count: int) -> int:
    count = whole_number(name, count, TEAMS, MAX_COUNT)
    if count % TEAMS:
        raise EuchreError(f"{name} must be even, as every deal is played twice, not {count}")
    return count // TEAMS


def _are_same(first: Player, second: Player) -> bool:
    """Whether the two are one object, or have one hash that we computed from their contents."""
    if first is second:
        return True
    if first.declares_fingerprint or second.declares_fingerprint:
        return False
    return first.fingerprint is not None and first.fingerprint == second.fingerprint


@entry_point
def _draw_members(cdf: Array, seed: int, role: int, boards: Array) -> Array:
    key = fold_in(fold_in(seed, _POOL_STREAM), role)
    drawn = np.empty(len(boards), np.int64)
    for row, board in enumerate(boards):
        drawn[row] = sample_member(cdf, uniform(key, board))
    return drawn
