"""Opening a run's teacher and guests on every process."""

from contextlib import ExitStack

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.pool import pool_members
from euchre_agents.specs import make, open_agents, parse
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.workers import Workers
from euchre_training.selfplay.rollouts import CoPlayers


def open_co_players(
    stack: ExitStack,
    workers: Workers,
    config: TrainConfig,
    taught: bool,
    guest: Agent | None = None,
) -> CoPlayers:
    """`stack` closes them. A `guest` stands in for the config's."""
    if guest:
        guests, shares = [guest], np.ones(1)
    else:
        specs, shares = pool_members(config.guest)  # type: ignore[arg-type]
        guests = [_seat(stack, workers, str(spec)) for spec in specs]
    teacher = _seat(stack, workers, config.init) if taught else guests[0]
    if config.device == "cuda" and not all(isinstance(a, Bot) for a in (teacher, *guests)):
        raise EuchreError("on device cuda, `guest` and `init` can be only built-in rule bots")
    return CoPlayers(teacher, guests, shares)


def _seat(stack: ExitStack, workers: Workers, spec: str) -> Agent:
    """Only the leader reads an agent's file. A user's code must be on every machine."""
    kind, name, path, _ = workers.from_leader(lambda: parse(spec))
    if kind == "network" and path:
        return workers.from_leader(lambda: StoredNetwork(path)).agent(name)
    if kind == "bot":
        return workers.from_leader(lambda: make(spec))
    return stack.enter_context(open_agents(spec))[0]
