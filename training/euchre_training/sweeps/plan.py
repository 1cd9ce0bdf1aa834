"""The runs of a sweep, and the folder that holds them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock, Timeout

from euchre_env._support.files import SCRATCH_SUFFIX, read_json, write_atomically
from euchre_env.errors import EuchreError, whole_number
from euchre_training.config import LEAST_SNAPSHOT_HANDS, TrainConfig, overridden
from euchre_training.defaults import expected_hands
from euchre_training.sweeps.jobs import Job

PLAN_FILE, FORMAT = "sweep.json", 1
MAX_RUNS, MAX_POINTS = 10_000, 1000
_LOCK_FILE, _MAX_PLAN_BYTES = ".lock", 1 << 20

Variants = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Planned:
    name: str
    settings: dict[str, Any]
    jobs: list[Job]  # by seed


def shared_config(config: TrainConfig, points: int) -> TrainConfig:
    """Each run takes one core, and keeps snapshots for so many `points` of its curve."""
    step = expected_hands(config, cores=1) // whole_number("points", points, 1, MAX_POINTS)
    keep_every = config.keep_every or (max(step, LEAST_SNAPSHOT_HANDS) if points > 1 else None)
    return TrainConfig.of(config.to_dict() | {"threads": 1, "keep_every": keep_every})


def plan(out: Path, shared: TrainConfig, variants: Variants, seeds: range) -> list[Planned]:
    count = prod(map(len, variants.values())) if isinstance(variants, Mapping) else len(variants)
    if not 1 <= count * len(seeds) <= MAX_RUNS:
        raise EuchreError(f"a sweep has 1 to {MAX_RUNS:,} runs, not {count * len(seeds):,}")
    planned: dict[str, Planned] = {}
    for changes in _grid(variants) if isinstance(variants, Mapping) else variants:
        if fixed := changes.keys() & {"seed", "threads", "keep_every"}:
            raise EuchreError(f"a sweep sets {min(fixed)} itself, so it cannot be varied")
        checked = TrainConfig.of(overridden(shared.to_dict(), dict(changes))).to_dict()
        settings = {name: checked[name] for name in changes}
        name = ",".join(f"{key}={_text(settings[key])}" for key in sorted(settings)) or "defaults"
        if name in planned:
            raise EuchreError(f"{name} is given twice")
        folder = out / quote(name, safe="=,")
        configs = (TrainConfig.of(checked | {"seed": seed}) for seed in seeds)
        jobs = [Job(folder / f"seed-{config.seed}", config) for config in configs]
        planned[name] = Planned(name, settings, jobs)
    return list(planned.values())


@contextmanager
def claimed(out: Path, shared: TrainConfig) -> Iterator[None]:
    """Lock a new folder, or one of a sweep whose runs share the same settings."""
    path, settings = out / PLAN_FILE, shared.to_dict()
    names = (file.name for file in out.iterdir()) if out.is_dir() else ()
    if path.exists():
        stored = read_json(path, _MAX_PLAN_BYTES)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise EuchreError(f"{path} does not describe a sweep of format {FORMAT}")
        for name, value in TrainConfig.of(stored.get("settings", {})).to_dict().items():
            if value != settings[name]:
                raise EuchreError(
                    f"the sweep in {out} has {name}={_text(value)}, not {_text(settings[name])}: "
                    "give the same settings, or choose a new folder"
                )
    elif any(name != _LOCK_FILE and not name.endswith(SCRATCH_SUFFIX) for name in names):
        raise EuchreError(f"{out} is not empty and holds no sweep: choose a new folder")
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / _LOCK_FILE, timeout=0).acquire()
    except Timeout:
        raise EuchreError(f"another sweep is using {out}") from None
    except OSError as error:
        raise EuchreError(f"cannot write to {out}: {error.strerror}") from None
    with lock:
        write_atomically(path, json.dumps({"format": FORMAT, "settings": settings}).encode())
        yield


def _grid(values: Mapping[str, Sequence[Any]]) -> Iterator[Mapping[str, Any]]:
    for name, choices in values.items():
        if isinstance(choices, str):
            raise EuchreError(f"{name} needs a list of values, not {choices!r}")
    return (dict(zip(values, chosen, strict=True)) for chosen in product(*values.values()))


def _text(value: object) -> str:
    """As it is typed on the command line."""
    if value is None or isinstance(value, str):
        return value or "auto"
    return (
        f"{value:g}"
        if isinstance(value, float) and float(f"{value:g}") == value
        else json.dumps(value)
    )
