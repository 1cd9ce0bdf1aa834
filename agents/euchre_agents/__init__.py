"""Euchre agents, from rule bots to search, and the environments that seat them around a learner."""

import gymnasium

from euchre_agents.agent import Agent, AgentError
from euchre_agents.exporting import copy_checkpoint, export
from euchre_agents.external.policy import PolicyAgent
from euchre_agents.likely import likely_tables
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.playout import Playout
from euchre_agents.pool import Pool
from euchre_agents.search.master import Master, Search
from euchre_agents.search.solver.solve import solve, solve_tricks
from euchre_agents.serving import serve
from euchre_agents.specs import BUILT_IN_NAMES, AgentLike, make
from euchre_env.sampling import sample_tables

gymnasium.register(
    "Euchre-v0",
    entry_point="euchre_agents.envs.single:EuchreEnv",
    vector_entry_point="euchre_agents.envs.vector:EuchreVectorEnv",
)

__all__ = [
    "BUILT_IN_NAMES",
    "Agent",
    "AgentError",
    "AgentLike",
    "Master",
    "NetworkAgent",
    "Playout",
    "PolicyAgent",
    "Pool",
    "Search",
    "copy_checkpoint",
    "export",
    "likely_tables",
    "make",
    "sample_tables",
    "serve",
    "solve",
    "solve_tricks",
]
