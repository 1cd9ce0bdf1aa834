"""The provenance that every result carries: the version, the rules, the seed and the agents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from euchre_agents.agent import name_of
from euchre_agents.pool import Player
from euchre_agents.specs import AgentLike
from euchre_env import __version__
from euchre_env.core.rules import Rules
from euchre_env.render.report import Reported


@dataclass(frozen=True)
class AgentIdentity:
    """How a result names an agent."""

    name: str
    hash: str | None  # the agent's fingerprint, if it has one


@dataclass(frozen=True, kw_only=True)
class Result(Reported):
    """The base of all results. Its fields are what is needed to reproduce one.

    A result prints as its command shows it, and displays as HTML in Jupyter. Its fields are the
    keys of its JSON. A key that ends in `_ci` holds a 95% confidence interval as `[low, high]`.
    """

    version: str = __version__  # the version of this package
    rules: Rules  # the house rules
    seed: int  # the seed of the deals and of the agents' random choices
    # by role or name: each agent's `name`, and its fingerprint as `hash`
    agents: dict[str, AgentIdentity]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        return asdict(self)


def identities(agents: Mapping[str, Player]) -> dict[str, AgentIdentity]:
    """Return the name and the fingerprint of each agent, under the same keys."""
    return {role: AgentIdentity(agent.name, agent.fingerprint) for role, agent in agents.items()}


def label_of(spec: AgentLike) -> str:
    """What to call an agent that has not been loaded: its spec, or an object's name."""
    if isinstance(spec, str | Path):
        return str(spec)
    return str(getattr(spec, "name", name_of(spec)))


def unique_names(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Tell players of one name apart by their places in the list, as in `policy #2`."""
    counts = Counter([*names, *taken])
    unique: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        if counts[name] > 1:
            while name in counts or name in unique:
                name += f" #{place}"
        unique[name] = None
    return list(unique)
