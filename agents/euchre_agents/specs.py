"""Making an agent from its spec, the text that names it. No other module reads a spec.

docs/agents.md#specs lists the usual forms of a spec. These are the details.

- `pimc:N` searches N sampled deals instead of 50, and `master:N` up to N instead of 400. From 800
  up, `master` searches the bids, the discard and the first trick too.
- `champion` is the newest champion. `champion-v2` and `champion-v1` (or `champion:v1`) each name a
  fixed version.
- `PATH.json` is `heuristic` with the parameters that `euchre tune` wrote.
- `SPEC@T` takes a champion, a trained network or an ONNX model, and `@0` is greedy. If a file or
  folder is itself called `run@0.2`, that spec opens it, and `run@0.2@0.1` samples from it.
- A `pathlib.Path` always names a file or folder, and an `@` in it is part of the path.
- Built-in names and file endings may be in upper or lower case.
- A built-in name is refused as ambiguous while the working folder has a run of that name, or an
  agent's file such as `champion.onnx`. Write `./champion` for your run, and `builtin:champion` for
  the built-in agent. The defaults of all commands and functions are the built-in agents.
"""

import difflib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeGuard

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent, checked_temperature, checked_timeout
from euchre_agents.bots.bot import BOT_KINDS, Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_agents.external.program import ProgramAgent
from euchre_agents.external.python import PythonAgent
from euchre_agents.external.worker import WorkerAgent
from euchre_env.errors import EuchreError, whole_number

AgentLike = str | Path | Agent | Callable[..., Any]
"""A spec, a path, an `Agent`, a function of a `View`, or an object with `act`.

It may also be the class of such an object, which is called without arguments.
"""

BUILT_IN_NAMES = (*BOT_KINDS, "pimc", "champion", "master", "portable")
"""The names that `make` reserves."""
CHAMPIONS = ("champion-v1", "champion-v2")  # These lie in checkpoints/. `champion` is the last.
BUILT_IN_PREFIX = "builtin:"  # With this, a name is the built-in agent in any working folder.
RUN_WEIGHTS = "agent.safetensors"  # This file in a run's folder holds its network.
MAX_SEARCHED_WORLDS = 100_000
# This matches `SPEC@T`. An @ that comes before a separator or a colon is part of a path.
_WITH_TEMPERATURE = re.compile(r"(.+)@([^@/\\:]*)")


class Spec(NamedTuple):
    """What a spec means."""

    kind: Literal["bot", "pimc", "master", "network", "onnx", "python", "exec", "unknown"]
    text: str  # The agent's name without any `@T`, or the command of an `exec` agent.
    path: Path | None = None  # The file of a network's weights or of the heuristic's parameters.
    worlds: int | None = None  # The number after `pimc:` or `master:`.
    temperature: float | None = None  # The number after a network's `@`, if there is one.


def parse(spec: str | Path) -> Spec:
    """Read a spec without loading or running anything. A Path always names a file or a folder.

    A built-in name is refused if it may also mean a run or an agent's file in the working folder.
    """
    if isinstance(spec, Path):
        return _parse_path(path_spec(_path(str(spec))))
    text = spec.strip()
    if namesake := _namesake(text):
        temperature = text.removeprefix(_without_temperature(text))
        raise EuchreError(
            f"{text} is ambiguous here: write {path_spec(namesake)}{temperature} for the one in "
            f"this folder, or {as_built_in(text)} for the built-in agent"
        )
    found = _WITH_TEMPERATURE.fullmatch(text)
    if not found or _is_command_or_file(text):
        return _parse_without_temperature(text)

    name, temperature = found.groups()
    parsed = _parse_without_temperature(name)
    if parsed.kind == "unknown":
        return Spec("unknown", text)
    if parsed.kind not in ("network", "onnx"):
        raise EuchreError(
            f"only a trained network in a checkpoint or an ONNX file samples at a temperature, "
            f"and {name} is not one: leave out '@{temperature}'"
        )
    number: object = temperature
    with suppress(ValueError):
        number = float(temperature)
    return parsed._replace(temperature=checked_temperature(number))


def path_spec(path: Path) -> str:
    """Return the spec that opens a run's folder or an agent's file: the path, if that works."""
    text = str(path)
    # These would be read as a built-in name, a kind of spec, a home folder or an option.
    is_misread = _names_built_in(text) or ":" in text or text.startswith(("~", "-"))
    if not path.anchor and (is_misread or text != text.lstrip()):
        text = f"./{text}"
    return text if text == text.rstrip() else f"{text}/"


def as_built_in(spec: str) -> str:
    """Make a built-in name mean the built-in agent in any working folder. Other specs are kept.

    This is for a spec that was accepted earlier, such as a setting that a run has stored.
    """
    text = spec.strip()
    return BUILT_IN_PREFIX + text if _names_built_in(text) else spec


def printable_spec(spec: str | Path) -> str:
    """Return the spec to show a user, which has `builtin:` only if the working folder needs it."""
    if isinstance(spec, Path):
        return path_spec(spec)
    name = spec.removeprefix(BUILT_IN_PREFIX)
    return as_built_in(name) if _namesake(name) else name


def make(spec: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Agent:
    """Return the agent that a spec names.

    An agent that `make` gave is returned as it is. A user's agent is wrapped, so that a failure
    shows the view, and has `timeout` seconds for each answer.
    """
    timeout = checked_timeout(timeout)
    if not isinstance(spec, str | Path):
        return spec if _is_ours(spec) else PythonAgent(spec, timeout)
    kind, text, path, worlds, temperature = parse(spec)
    if kind == "bot":
        bot = Bot(text) if path is None else Bot("heuristic", load_parameters(path))
        bot.name = text
        return bot
    if kind == "pimc":
        from euchre_agents.search.pimc import Pimc

        return Pimc(worlds) if worlds else Pimc()
    if kind == "master":
        from euchre_agents.search.master import Master

        champion = make("builtin:champion")
        return Master(champion, worlds) if worlds else Master(champion)
    if kind == "network" and path:
        from euchre_agents.network.checkpoint import StoredNetwork

        return StoredNetwork(path).agent(text, temperature)
    if kind == "onnx" and path:
        from euchre_agents.onnx.agent import OnnxAgent

        if text == "portable":  # Our own model needs no trial, which would slow its start.
            return OnnxAgent(path.read_bytes(), text, None, temperature)
        return OnnxAgent.load(path, text, timeout, temperature)
    if kind == "exec":
        return ProgramAgent(text, timeout)
    if kind == "python":
        return WorkerAgent(text, timeout)
    close_names = difflib.get_close_matches(text.lower(), BUILT_IN_NAMES, 1)
    hint = f" (did you mean {close_names[0]}?)" if close_names else ""
    raise EuchreError(
        f"unknown agent {text!r}{hint}: use {', '.join(BUILT_IN_NAMES)}, a checkpoint, "
        "a run's folder, PATH.onnx, PATH.py:NAME, MODULE:NAME or exec:COMMAND"
    )


@contextmanager
def open_agents(*specs: AgentLike, timeout: float = DEFAULT_TIMEOUT) -> Iterator[list[Agent]]:
    """Make an agent for each of `specs`. Equal specs share one agent.

    The agents that are made here are closed at the end. An instance is the caller's to close.
    """
    with ExitStack() as stack:
        agents: dict[object, Agent] = {}
        keys = list(map(spec_key, specs))
        for key, spec in zip(keys, specs, strict=True):
            if key not in agents:
                agents[key] = make(spec, timeout)
                if makes_new_agent(spec):
                    stack.callback(agents[key].close)
        yield [agents[key] for key in keys]


def spec_key(spec: AgentLike) -> object:
    """A key that is equal for two specs of the same agent, and for one object given twice."""
    return parse(spec) if isinstance(spec, str | Path) else id(spec)


def makes_new_agent(spec: AgentLike) -> bool:
    """Whether `make` creates the agent, so that we must close it. An instance is the caller's."""
    return isinstance(spec, str | Path | type)


def runs_code(spec: str) -> bool:
    """Whether a spec names a user's Python code or program."""
    return parse(spec).kind in ("python", "exec")


def weights_path(spec: AgentLike) -> Path | None:
    """The checkpoint behind a spec, if it names a trained network."""
    if not isinstance(spec, str | Path):
        return None
    parsed = parse(spec)
    return parsed.path if parsed.kind == "network" else None


def _is_ours(agent: object) -> TypeGuard[Agent]:
    """Whether an object needs no wrapping, because no user's code answers for it unchecked."""
    from_this_package = type(agent).__module__.startswith("euchre_agents.")
    return from_this_package and isinstance(agent, Agent) and not agent.runs_users_code


def _without_temperature(text: str) -> str:
    found = _WITH_TEMPERATURE.fullmatch(text)
    return found[1] if found else text


def _names_built_in(text: str) -> bool:
    """Whether the text is a built-in name, with or without a parameter and a temperature."""
    if "@" in text and _is_command_or_file(text):
        return False
    name = _without_temperature(text).partition(":")[0]
    return name.strip().lower() in (*BUILT_IN_NAMES, *CHAMPIONS)


def _namesake(text: str) -> Path | None:
    """Find a run or an agent's file in the working folder that is called as a built-in agent is."""
    if not _names_built_in(text):
        return None
    name = _without_temperature(text).strip()
    candidates = [Path(name + ending) for ending in ("", ".safetensors", ".onnx", ".json")]
    return next(filter(_holds_users_agent, candidates), None)


def _holds_users_agent(path: Path) -> bool:
    if os.path.isfile(path / RUN_WEIGHTS):  # noqa: PTH113 - Path's method raises for some texts.
        return True
    if not os.path.isfile(path) or path.resolve().parent == _checkpoints_folder():  # noqa: PTH113
        return False
    if path.suffix == ".json":
        # Such a file is more often the result of a match than tuned parameters.
        with suppress(EuchreError):
            return bool(load_parameters(path))
    return path.suffix in (".safetensors", ".onnx")


def _parse_without_temperature(text: str) -> Spec:
    text = text.strip()
    name, colon, parameter = text.removeprefix(BUILT_IN_PREFIX).partition(":")
    if name.lower() in (*BUILT_IN_NAMES, *CHAMPIONS):
        return _parse_built_in(name.lower(), parameter if colon else None)
    if text.startswith(BUILT_IN_PREFIX):
        return Spec("unknown", text)
    if name.lower() == "exec" and colon:
        return Spec("exec", parameter)
    return _parse_path(text)


def _parse_path(text: str) -> Spec:
    path = _path(text)
    if text and os.path.isdir(path):  # noqa: PTH112 - Path's method raises for some texts.
        return Spec("network", text, path / RUN_WEIGHTS)
    if text.lower().endswith(".json"):
        return _parse_built_in("heuristic", text)
    if text.lower().endswith(".onnx"):
        return Spec("onnx", text, path)
    if _is_checkpoint(text):
        return Spec("network", text, path)
    return Spec("python" if ":" in text else "unknown", text)


def _is_command_or_file(text: str) -> bool:
    """Whether the whole text is a command or names a file or folder, so that its @ is its own."""
    prefix, _, parameter = text.partition(":")
    if (
        prefix.lower() == "exec"
        or text.lower().endswith((".json", ".onnx"))
        or _is_checkpoint(text)
    ):
        return True
    if prefix.lower() == "heuristic":
        return os.path.isfile(_path(parameter))  # noqa: PTH113 - Path's method raises for some texts.
    return os.path.isdir(_path(text))  # noqa: PTH112


def _is_checkpoint(text: str) -> bool:
    """Whether it is `PATH.safetensors`, or a file that is really called `PATH.safetensors@T`."""
    if text.lower().endswith(".safetensors"):
        return True
    name = text.rpartition("@")[0]
    return name.lower().endswith(".safetensors") and os.path.isfile(_path(text))  # noqa: PTH113


def _parse_built_in(name: str, parameter: str | None) -> Spec:
    if name in ("pimc", "master"):
        worlds = None if parameter is None else _parse_worlds(name, parameter)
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
    if name == "portable":
        return Spec("onnx", name, _checkpoints_folder() / "portable.onnx")
    version = CHAMPIONS[-1] if name == "champion" else name
    return Spec("network", name, _checkpoints_folder() / f"{version}.safetensors")


@cache
def _checkpoints_folder() -> Path:
    """The wheel holds the checkpoints inside this package, and a clone holds them at its top."""
    in_wheel = Path(__file__).resolve().with_name("checkpoints")
    return in_wheel if in_wheel.is_dir() else in_wheel.parents[2] / "checkpoints"


def _path(text: str) -> Path:
    if "\0" in text:
        raise EuchreError(f"{text!r} is not an agent: it has a null character")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's method raises for unknown users.


def _parse_worlds(name: str, text: str) -> int:
    number = int(text) if text.isdecimal() and len(text) < 10 else text
    return whole_number(f"the number of deals after '{name}:'", number, 1, MAX_SEARCHED_WORLDS)
