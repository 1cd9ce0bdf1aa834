"""Agents by name: the one place that reads a spec."""

import difflib
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import BOT_KINDS, Bot
from euchre_agents.bots.style import load_parameters
from euchre_agents.external.libraries import package_of
from euchre_agents.external.loading import Code, load_code
from euchre_agents.external.policy import PolicyAgent
from euchre_agents.external.process import ProcessAgent
from euchre_agents.external.python import (
    DEFAULT_TIMEOUT,
    LoadedAgent,
    OutsideAgent,
    checked_timeout,
)
from euchre_env.errors import EuchreError, whole_number

AgentLike = str | Path | Agent | Callable[..., Any]
"""A spec, a path, an `Agent`, a function of a `View`, or an object with `act`."""

BUILT_IN_NAMES = (*BOT_KINDS, "pimc", "champion", "master")
"""The names that `make` reserves."""
CHAMPIONS = ("champion-v1", "champion-v2")  # in checkpoints/; `champion` is the last
RUN_WEIGHTS = "agent.safetensors"  # in a run's folder
MAX_SEARCHED_WORLDS = 100_000


class Spec(NamedTuple):
    """What a spec means."""

    kind: Literal["bot", "pimc", "master", "network", "python", "exec", "unknown"]
    text: str  # the name, or for `exec` the command
    path: Path | None = None  # of a network's weights or the heuristic's parameters
    worlds: int | None = None


def parse(spec: str | Path) -> Spec:
    """Nothing is loaded or run. A Path never names a built-in agent or a command."""
    text = str(spec).strip()
    head, colon, parameter = text.partition(":")
    if isinstance(spec, str) and head.lower() in (*BUILT_IN_NAMES, *CHAMPIONS):
        return _parse_built_in(head.lower(), parameter if colon else None)
    if isinstance(spec, str) and head.lower() == "exec" and colon:
        return Spec("exec", parameter)
    path = _path(text)
    if text and os.path.isdir(path):  # noqa: PTH112 - unlike Path's, it takes any text
        return Spec("network", text, path / RUN_WEIGHTS)
    if text.lower().endswith(".json"):
        return _parse_built_in("heuristic", text)
    if text.lower().endswith(".safetensors"):
        return Spec("network", text, path)
    return Spec("python" if colon else "unknown", text)


def make(spec: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Agent:
    """The agent that a spec names; docs/agents.md lists the forms.

    One that `make` gave is returned as it is. A user's function or batched agent is wrapped, so
    that a failure shows the view, and gets `timeout` seconds for each answer.
    """
    timeout = checked_timeout(timeout)
    if not isinstance(spec, str | Path):
        return _from_code(Code(spec), None, timeout)
    kind, text, path, worlds = parse(spec)
    search = () if worlds is None else (worlds,)
    if kind == "bot":
        bot = Bot(text) if path is None else Bot("heuristic", load_parameters(path))
        bot.name = text
        return bot
    if kind == "pimc":
        from euchre_agents.search.pimc import Pimc

        return Pimc(*search)
    if kind == "master":
        from euchre_agents.search.master import Master

        return Master(make("champion"), *search)
    if kind == "network" and path:
        from euchre_agents.network.checkpoint import load_agent

        return load_agent(path, text)
    if kind == "exec":
        return ProcessAgent(text, timeout)
    if kind == "python":
        return _from_code(load_code(text), text, timeout)
    close = difflib.get_close_matches(text.lower(), BUILT_IN_NAMES, 1)
    raise EuchreError(
        f"unknown agent {text!r}{f' (did you mean {close[0]}?)' if close else ''}: use "
        f"{', '.join(BUILT_IN_NAMES)}, a checkpoint, a run's folder, PATH.py:NAME, MODULE:NAME "
        "or exec:COMMAND"
    )


@contextmanager
def open_agents(*specs: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Iterator[list[Agent]]:
    """The agents for `specs`, one for each that differs.

    Those made here are closed at the end. An object that the caller made is the caller's to close.
    """
    with ExitStack() as stack:
        made: dict[object, Agent] = {}
        keys = [parse(spec) if isinstance(spec, str | Path) else id(spec) for spec in specs]
        for key, spec in zip(keys, specs, strict=True):
            if key not in made:
                made[key] = make(spec, timeout)
                if isinstance(spec, str | Path | type):
                    stack.callback(made[key].close)
        yield [made[key] for key in keys]


def runs_code(spec: str) -> bool:
    """Whether a spec names a user's Python code or program."""
    return parse(spec).kind in ("python", "exec")


def weights_path(spec: AgentLike) -> Path | None:
    """The checkpoint behind a spec, if it names a trained network."""
    parsed = parse(spec) if isinstance(spec, str | Path) else None
    return parsed.path if parsed and parsed.kind == "network" else None


def _parse_built_in(name: str, parameter: str | None) -> Spec:
    if name in ("pimc", "master"):
        worlds = None if parameter is None else _worlds(name, parameter)
        return Spec("pimc" if name == "pimc" else "master", name, worlds=worlds)
    if name == "heuristic" and parameter:
        return Spec("bot", f"{name}:{parameter}", _path(parameter))
    if name == "champion" and parameter is not None:
        name = f"{name}-{parameter.lower()}"
        if name not in CHAMPIONS:
            raise EuchreError(f"there is no {name}: the champions are {', '.join(CHAMPIONS)}")
    elif parameter is not None:
        raise EuchreError(f"the agent {name} does not take the parameter {parameter!r}")
    if name in BOT_KINDS:
        return Spec("bot", name)
    packaged = Path(__file__).with_name("checkpoints")
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "checkpoints"
    version = CHAMPIONS[-1] if name == "champion" else name
    return Spec("network", name, folder / f"{version}.safetensors")


def _path(text: str) -> Path:
    if "\0" in text:
        raise EuchreError(f"{text!r} is not an agent: it has a null character")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for an unknown user


def _worlds(name: str, text: str) -> int:
    number = int(text) if text.isdecimal() and len(text) < 10 else text
    return whole_number(f"the number of deals after '{name}:'", number, 1, MAX_SEARCHED_WORLDS)


def _from_code(code: Code, spec: str | None, timeout: float) -> Agent:
    if isinstance(code.thing, type):
        try:
            code = code._replace(thing=code.call(code.thing))
        except Exception as error:
            raise EuchreError(f"cannot make {spec or code.thing}: {error!r}") from error
    thing = code.thing
    if isinstance(thing, PolicyAgent):
        timeout = thing.timeout or timeout
    elif isinstance(thing, Agent) and package_of(type(thing).__module__) == "euchre_agents":
        needs_namespace = code.namespace and isinstance(thing, OutsideAgent)
        if not needs_namespace:
            return thing
    if code.namespace and spec:
        return LoadedAgent(code, spec, timeout, partial(make, spec, timeout))
    return OutsideAgent(code, spec, timeout)
