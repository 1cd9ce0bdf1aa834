"""What every result says of its origin."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from euchre_agents.agent import Agent
from euchre_env import __version__
from euchre_env.core.rules import Rules


@dataclass(frozen=True)
class AgentIdentity:
    name: str
    hash: str | None  # of its weights, parameters or source

    @classmethod
    def of(cls, agent: Agent) -> Self:
        return cls(agent.name, agent.fingerprint)


@dataclass(frozen=True, kw_only=True)
class Result:
    """The fields that are enough to run a result again."""

    version: str = __version__
    rules: Rules
    seed: int
    agents: dict[str, AgentIdentity]

    def to_dict(self) -> dict[str, Any]:
        """The result as it is printed by `--json`."""
        return asdict(self)


def identities(agents: Mapping[str, Agent]) -> dict[str, AgentIdentity]:
    distinct = {id(agent): agent for agent in agents.values()}  # a hash can take a while
    known = {key: AgentIdentity.of(agent) for key, agent in distinct.items()}
    return {role: known[id(agent)] for role, agent in agents.items()}
