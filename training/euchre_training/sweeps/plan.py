"""Turning a sweep's variants and seeds into the list of its runs."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote

from euchre_env.errors import EuchreError, whole_number
from euchre_training.config import MIN_SNAPSHOT_HANDS, TrainConfig, overridden
from euchre_training.defaults import expected_hands
from euchre_training.sweeps.input_files import InputFiles, hash_input_files
from euchre_training.sweeps.jobs import Job

MAX_RUNS = 10_000
MAX_POINTS = 1000

# These settings cannot be varied. An error tells the user what to do instead.
_FIXED_SETTINGS = {
    "keep_every": "all variants are rated at the same counts, which --keep-every sets",
    "seed": "every variant is trained under the same seeds, as many as --seeds",
    "threads": "each run has one core, and --threads is the number of runs at a time",
}

# Variants are the values of each setting, for a grid, or a list of changes to the shared settings.
Variants = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class PlannedVariant:
    name: str
    settings: dict[str, Any]  # only the varied ones
    folder: Path
    input_files: InputFiles
    jobs: list[Job]  # one for each seed


def shared_config(config: TrainConfig, points: int) -> TrainConfig:
    """Return the settings that all runs share: one core, and snapshots for a curve of `points`."""
    points = whole_number("points", points, 1, MAX_POINTS)
    keep_every = config.keep_every
    if keep_every is None and points > 1:
        keep_every = max(expected_hands(config, cores=1) // points, MIN_SNAPSHOT_HANDS)
    return TrainConfig.of(config.to_dict() | {"threads": 1, "keep_every": keep_every})


def plan_variants(
    out: Path, shared: TrainConfig, variants: Variants, seeds: range
) -> list[PlannedVariant]:
    """Check every variant, and give each of its runs a config and a folder under `out`."""
    if isinstance(variants, Mapping):
        _check_run_count(math.prod(map(len, variants.values())) * len(seeds))
        variants = _grid(variants)
    else:
        _check_run_count(len(variants) * len(seeds))
    planned: dict[str, PlannedVariant] = {}
    for changes in variants:
        variant = _plan_variant(out, shared, changes, seeds)
        if variant.name in planned:
            raise EuchreError(f"{variant.name} is given twice")
        planned[variant.name] = variant
    return list(planned.values())


def setting_text(value: object) -> str:
    """Return a setting's value as it is typed on the command line."""
    if value is None or value == "":
        return "auto"
    if isinstance(value, str):
        return value
    if isinstance(value, float) and float(f"{value:g}") == value:
        return f"{value:g}"
    return json.dumps(value)


def _check_run_count(runs: int) -> None:
    if not 1 <= runs <= MAX_RUNS:
        raise EuchreError(f"a sweep has 1 to {MAX_RUNS:,} runs, not {runs:,}")


def _grid(values: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    for name, choices in values.items():
        if isinstance(choices, str):
            raise EuchreError(f"{name} needs a list of values, not {choices!r}")
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _plan_variant(
    out: Path, shared: TrainConfig, changes: Mapping[str, Any], seeds: range
) -> PlannedVariant:
    for setting, reason in _FIXED_SETTINGS.items():
        if setting in changes:
            raise EuchreError(f"{setting} cannot be varied: {reason}")
    config = TrainConfig.of(overridden(shared.to_dict(), dict(changes)))
    settings = config.to_dict()
    varied = {setting: settings[setting] for setting in changes}
    assignments = [f"{setting}={setting_text(varied[setting])}" for setting in sorted(varied)]
    name = ",".join(assignments) or "defaults"
    folder = out / quote(name, safe="=,")
    input_files = hash_input_files(config)
    jobs = [
        Job(folder / f"seed-{seed}", TrainConfig.of(settings | {"seed": seed}), input_files)
        for seed in seeds
    ]
    return PlannedVariant(name, varied, folder, input_files, jobs)
