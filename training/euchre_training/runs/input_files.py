"""Hashing the files that a run's settings name, so that a change in one is noticed."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from euchre_agents.external.program import split_command
from euchre_agents.specs import RUN_WEIGHTS, parse
from euchre_env._support.manifest import Manifest
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig


def input_manifest(config: TrainConfig, agents: Iterable[str] | None = None) -> Manifest:
    """Hash the files of all the agents and the code that `config` names. No code is run.

    `agents` are specs that take the place of `init` and `guest`. A file goes by the text that names
    it in the settings. Unlike an absolute path, that stays the same when a project is moved.
    """
    paths = _paths_of_agents([config.init, *config.guests] if agents is None else agents)
    for value in config.algorithm_settings.values():
        paths |= _paths_in_setting(value)
    for spec in (config.algorithm, config.network, config.reward):
        paths |= _code_paths(spec or "")
    return _hashed(paths)


def agents_manifest(specs: Iterable[str]) -> Manifest:
    """Hash the files of some agents, as `input_manifest` does."""
    return _hashed(_paths_of_agents(specs))


def _hashed(paths: dict[str, Path]) -> Manifest:
    hashes = {}
    for name, path in paths.items():
        # Most words of a command are not files, and the run itself reports a file that it lacks.
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return Manifest(hashes=hashes, paths={name: paths[name] for name in hashes})


def _paths_of_agents(specs: Iterable[str]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for spec in specs:
        paths |= _agent_paths(spec)
    return paths


def _paths_in_setting(value: object) -> dict[str, Path]:
    """An algorithm does not declare which settings name agents, so each text is read as a spec."""
    paths: dict[str, Path] = {}
    if isinstance(value, str):
        with suppress(EuchreError):
            paths = _agent_paths(value)
    elif isinstance(value, list):
        for item in value:
            paths |= _paths_in_setting(item)
    return paths


def _agent_paths(spec: str) -> dict[str, Path]:
    parsed = parse(spec)
    if parsed.path:
        return {spec: parsed.path}
    if parsed.kind == "python":
        return _code_paths(spec)
    paths = {}
    if parsed.kind == "exec":
        # The run reports a command that cannot be split.
        with suppress(ValueError):
            for word in split_command(parsed.text, windows=os.name == "nt"):
                # The word may be a spec, as in `exec:euchre serve runs/first@0.2`.
                for name in (word, word.rpartition("@")[0]):
                    is_folder = os.path.isdir(name)  # noqa: PTH112 - Path's raises for long words.
                    paths[name] = Path(name, RUN_WEIGHTS) if is_folder else Path(name)
    return paths


def _code_paths(spec: str) -> dict[str, Path]:
    """Return the source file of `PATH.py:NAME` or `MODULE:NAME`. A built-in name has none."""
    source = spec.strip().rpartition(":")[0]
    if source.lower().endswith(".py"):
        return {source: Path(os.path.expanduser(source))}  # noqa: PTH111 - Path's method can raise.
    module_file = _find_module(source) if source else None
    return {source: module_file} if module_file else {}


def _find_module(name: str) -> Path | None:
    """Find a module's file. `importlib.util.find_spec` would run the packages above it."""
    folders = [*sys.path, str(Path.cwd())]
    origin = None
    for part in name.split("."):
        found = PathFinder.find_spec(part, folders)
        if found is None:
            return None
        origin = found.origin
        folders = list(found.submodule_search_locations or ())
    return Path(origin) if origin else None
