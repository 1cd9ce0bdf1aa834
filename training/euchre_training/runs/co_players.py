"""Opening the agents that play in a run beside the network, on every rank."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.pool import pool_members
from euchre_agents.specs import make, open_agents, parse
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.progress import Progress
from euchre_training.runs.ranks import Ranks


class CoPlayers(NamedTuple):
    """The agents that play beside the network, or in its place."""

    teacher: Agent  # It takes the network's seats during the warm start.
    pool: Sequence[Agent]  # These are the members of the setting `guest`.
    cumulative_probabilities: Array  # The shape is [pool], and the last entry is 1.

    @property
    def agents(self) -> list[Agent]:
        """The teacher, and then the pool."""
        return [self.teacher, *self.pool]


def open_co_players(
    open_agent: Callable[[str], Agent],
    config: TrainConfig,
    progress: Progress,
    co_player: Agent | None = None,
) -> CoPlayers:
    """Open the teacher and the pool. A given `co_player` replaces the setting `guest`."""
    if co_player:
        pool = [co_player]
        cumulative_probabilities = np.ones(1)
    else:
        specs, cumulative_probabilities = pool_members(config.guest)  # type: ignore[arg-type]
        pool = [open_agent(str(spec)) for spec in specs]

    # Without a warm start the teacher never plays, so any open agent can fill its place.
    teacher = open_agent(config.init) if needs_teacher(config, progress) else pool[0]

    co_players = CoPlayers(teacher, pool, cumulative_probabilities)
    if config.device == "cuda" and not all(isinstance(agent, Bot) for agent in co_players.agents):
        raise EuchreError("on device cuda, `guest` and `init` can be only built-in rule bots")
    return co_players


def needs_teacher(config: TrainConfig, progress: Progress) -> bool:
    """Whether the agent `init` may still have to play in the warm start."""
    return config.init_share > 0 and not progress.warmed_up


def open_on_every_rank(stack: ExitStack, ranks: Ranks, spec: str) -> Agent:
    """Only the leader reads an agent's file, but a user's code must be on every machine."""
    parsed = ranks.from_leader(lambda: parse(spec))
    path = parsed.path
    if parsed.kind == "network" and path:
        network = ranks.from_leader(lambda: StoredNetwork(path))
        return network.agent(parsed.text, parsed.temperature)
    if parsed.kind == "bot":
        return ranks.from_leader(lambda: make(spec))
    (agent,) = stack.enter_context(open_agents(spec))
    return agent
