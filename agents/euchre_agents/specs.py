"""Agents by name: the one place that reads a spec."""

import difflib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import BOT_KINDS, Bot
from euchre_agents.bots.style import load_parameters
from euchre_agents.loading import load_object, source_hash
from euchre_agents.outside import DEFAULT_TIMEOUT, BatchedAgent, FunctionAgent
from euchre_agents.process import ProcessAgent
from euchre_env.errors import EuchreError, whole_number

AgentLike = str | Path | Agent | Callable[..., Any]

BUILT_IN_NAMES = (*BOT_KINDS, "pimc", "champion", "master")
CHAMPION = "champion-v1"
RUN_WEIGHTS = "agent.safetensors"  # in a run's folder
MAX_SAMPLES = 100_000
MAX_TIMEOUT = 86_400


def make(spec: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Agent:
    """The agent that a spec names; docs/agents.md lists the forms.

    One of our agents is returned as it is. A user's function or batched agent is wrapped, so that
    a failure shows the view, and gets `timeout` seconds for each answer.
    """
    if not 0 < timeout <= MAX_TIMEOUT:
        raise EuchreError(f"timeout must be above 0 and at most {MAX_TIMEOUT} s, not {timeout}")
    if not isinstance(spec, str | Path):
        return _from_object(spec, None, timeout)
    text = str(spec).strip()
    name, colon, parameter = text.partition(":")
    if isinstance(spec, str) and name.lower() in (*BUILT_IN_NAMES, CHAMPION):
        return _built_in(name.lower(), parameter if colon else None)
    if name == "exec" and colon:
        return ProcessAgent(parameter, timeout)
    if text.endswith(".json"):
        return _built_in("heuristic", text)
    if (weights := weights_path(text)) is not None:
        return _network(weights, text)
    if colon:
        return _from_object(load_object(text), text, timeout)
    close = difflib.get_close_matches(text.lower(), BUILT_IN_NAMES, 1)
    raise EuchreError(
        f"unknown agent {text!r}{f' (did you mean {close[0]}?)' if close else ''}: use "
        f"{', '.join(BUILT_IN_NAMES)}, a checkpoint, a run's folder, PATH.py:NAME, MODULE:NAME "
        "or exec:COMMAND"
    )


@contextmanager
def opened(*specs: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Iterator[list[Agent]]:
    """The agents for `specs`, one for each that differs. Those made here are closed at the end."""
    with ExitStack() as stack:
        made: dict[object, Agent] = {}
        keys = [spec if isinstance(spec, str) else id(spec) for spec in specs]
        for key, spec in zip(keys, specs, strict=True):
            if key not in made:
                made[key] = make(spec, timeout)
                if made[key] is not spec:
                    stack.callback(made[key].close)
        yield [made[key] for key in keys]


def runs_code(spec: str) -> bool:
    """Whether a spec names a user's Python code or program."""
    name, colon, _ = spec.strip().partition(":")
    return bool(colon) and name.lower() not in BUILT_IN_NAMES


def weights_path(spec: str) -> Path | None:
    """The checkpoint behind a spec, if it names a trained network."""
    if spec in ("champion", CHAMPION):
        packaged = Path(__file__).with_name("checkpoints")
        folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "checkpoints"
        return folder / f"{CHAMPION}.safetensors"
    if not spec or spec in BUILT_IN_NAMES:
        return None
    try:
        path = Path(spec).expanduser()
        if path.is_dir():
            return path / RUN_WEIGHTS
    except (OSError, ValueError, RuntimeError):  # not even a possible path
        return None
    return path if path.suffix == ".safetensors" else None


def _built_in(name: str, parameter: str | None) -> Agent:
    if name == "pimc":
        from euchre_agents.search.pimc import Pimc

        return Pimc() if parameter is None else Pimc(_samples(name, parameter))
    if name == "master":
        from euchre_agents.search.master import Master

        deals = () if parameter is None else (_samples(name, parameter),)
        return Master(make("champion"), *deals)
    if name == "heuristic" and parameter:
        bot = Bot(name, load_parameters(Path(parameter).expanduser()))
        bot.name = f"{name}:{parameter}"
        return bot
    if parameter is not None and (name, parameter) != ("champion", "v1"):
        raise EuchreError(f"the agent {name} does not take the parameter {parameter!r}")
    weights = weights_path(name)
    return Bot(name) if weights is None else _network(weights, name)


def _samples(name: str, text: str) -> int:
    number = int(text) if text.isdecimal() and len(text) < 10 else text
    return whole_number(f"the number of deals after '{name}:'", number, 1, MAX_SAMPLES)


def _network(path: Path, name: str) -> Agent:
    from euchre_agents.network.checkpoint import load_agent

    return load_agent(path, name)


def _from_object(thing: Any, name: str | None, timeout: float) -> Agent:
    if isinstance(thing, type):
        try:
            thing = thing()
        except Exception as error:
            raise EuchreError(f"cannot make {name or thing}: {error!r}") from error
    if isinstance(thing, Agent) and type(thing).__module__.startswith("euchre_agents."):
        return thing
    if hasattr(thing, "act"):
        agent = BatchedAgent(thing.act, name or type(thing).__name__, timeout)
        agent.fingerprint = getattr(thing, "fingerprint", None) or source_hash(thing)
        agent.batch_size = getattr(thing, "batch_size", agent.batch_size)
        return agent
    if not callable(thing):
        raise EuchreError(f"{name or repr(thing)} is not an agent: neither callable nor with act()")
    return FunctionAgent(thing, name, timeout)
