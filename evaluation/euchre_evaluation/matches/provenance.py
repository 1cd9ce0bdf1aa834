"""The provenance that every result carries: the version, the rules, the seed and the agents."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from euchre_agents.pool import Player
from euchre_env import __version__
from euchre_env.core.rules import Rules


@dataclass(frozen=True)
class AgentIdentity:
    """How a result names an agent."""

    name: str
    hash: str | None  # the agent's fingerprint, if it has one


@dataclass(frozen=True, kw_only=True)
class Result:
    """The base of all results. Its fields are what is needed to reproduce one."""

    version: str = __version__
    rules: Rules
    seed: int
    agents: dict[str, AgentIdentity]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        return asdict(self)


def identities(agents: Mapping[str, Player]) -> dict[str, AgentIdentity]:
    """Return the name and the fingerprint of each agent, under the same keys."""
    return {role: AgentIdentity(agent.name, agent.fingerprint) for role, agent in agents.items()}
