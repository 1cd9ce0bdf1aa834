"""Euchre agents, from rule bots to search, and the environments that seat them around a learner."""

from euchre_agents.agent import Agent, AgentError
from euchre_agents.outside import PolicyAgent
from euchre_agents.specs import BUILT_IN_NAMES, AgentLike, make

__all__ = ["BUILT_IN_NAMES", "Agent", "AgentError", "AgentLike", "PolicyAgent", "make"]
