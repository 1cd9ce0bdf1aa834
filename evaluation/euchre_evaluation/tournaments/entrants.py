"""Loading a tournament's agents, and disqualifying those that fail."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from euchre_agents.agent import Agent, AgentError
from euchre_agents.specs import AgentLike, open_agents, parse, spec_key
from euchre_env._support.extras import MissingExtraError
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.failures import Disqualification, disqualification
from euchre_evaluation.matches.provenance import label_of, unique_names


class Entrants:
    """The agents that are still in a tournament, by unique names, and those that are out."""

    def __init__(
        self,
        stack: ExitStack,
        specs: Sequence[AgentLike],
        opponents: Mapping[object, Agent],
        timeout: float,
    ) -> None:
        """Load the agents, which are closed with `stack`.

        `opponents` has the fixed opponents by their `spec_key`. One of them may be an entrant too.
        """
        require_distinct(specs)
        loaded = [opponents.get(spec_key(spec)) or _load(stack, spec, timeout) for spec in specs]
        names = [
            agent.name if isinstance(agent, Agent) else label_of(spec)
            for spec, agent in zip(specs, loaded, strict=True)
        ]
        taken = [agent.name for agent in opponents.values() if agent not in loaded]
        self.agents: dict[str, Agent] = {}
        # A spec tells agents of one name apart whatever their order, which a place does not.
        self.labels: dict[Agent, str] = {}
        self.disqualified: list[Disqualification] = []
        for name, spec, agent in zip(unique_names(names, taken), specs, loaded, strict=True):
            if isinstance(agent, Agent):
                self.agents[name] = agent
                self.labels[agent] = str(spec) if isinstance(spec, str | Path) else name
            else:
                self.disqualified.append(disqualification(name, agent))

    def disqualify(self, name: str, error: AgentError) -> None:
        """Take an agent out. Only its first fault is kept."""
        if self.agents.pop(name, None) is not None:
            self.disqualified.append(disqualification(name, error))


def require_distinct(specs: Sequence[AgentLike]) -> None:
    seen = set()
    for spec in specs:
        if spec_key(spec) in seen:
            raise EuchreError(f"{label_of(spec)} is entered twice")
        seen.add(spec_key(spec))


def _load(stack: ExitStack, spec: AgentLike, timeout: float) -> Agent | EuchreError:
    try:
        (agent,) = stack.enter_context(open_agents(spec, timeout=timeout))
    except EuchreError as error:
        # A word that names no agent, or a library that we lack, is not the entrant's fault.
        is_unknown = isinstance(spec, str) and parse(spec).kind == "unknown"
        if is_unknown or isinstance(error, MissingExtraError):
            raise
        return error
    return agent
