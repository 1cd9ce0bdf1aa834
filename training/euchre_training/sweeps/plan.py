"""Turning a sweep's variants and seeds into the list of its runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote

from euchre_agents.specs import make
from euchre_env._support.manifest import Manifest, setting_text
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.input_files import input_manifest
from euchre_training.sweeps.settings import CPU_CLOCK_REASON, Changes, SharedSettings, as_shown
from euchre_training.sweeps.training import PlannedRun

MAX_RUNS = 10_000

# These settings cannot be varied. An error tells the user what to do instead.
_FIXED_SETTINGS = {
    "clock": CPU_CLOCK_REASON,
    "keep_count": "all variants are rated at the same number of points, which --set can change",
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
    config: TrainConfig
    folder: Path
    inputs: Manifest
    runs: list[PlannedRun]  # one for each seed


def list_variants(variants: Variants, seeds: int) -> list[Changes]:
    """Return each variant's changes to the shared settings."""
    if isinstance(variants, Mapping):
        _check_run_count(math.prod(map(len, variants.values())) * seeds)
        return list(_grid(variants))
    _check_run_count(len(variants) * seeds)
    return list(variants)


def plan_variants(
    out: Path, shared: SharedSettings, variants: Sequence[Changes], seeds: range
) -> list[PlannedVariant]:
    """Check every variant, and give each of its runs a config and a folder under `out`."""
    planned: dict[str, PlannedVariant] = {}
    for changes in variants:
        variant = _plan_variant(out, shared, changes, seeds)
        if variant.name in planned:
            raise EuchreError(f"{variant.name} is given twice")
        planned[variant.name] = variant
    _check_all_are_used(shared, [variant.config for variant in planned.values()])
    return list(planned.values())


def _check_run_count(runs: int) -> None:
    if not 1 <= runs <= MAX_RUNS:
        raise EuchreError(f"a sweep has 1 to {MAX_RUNS:,} runs, not {runs:,}")


def _grid(values: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    for name, choices in values.items():
        if isinstance(choices, str):
            raise EuchreError(f"{name} needs a list of values, not {choices!r}")
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _check_all_are_used(shared: SharedSettings, configs: Sequence[TrainConfig]) -> None:
    for name in shared.algorithm_settings:
        if not any(name in config.algorithm_settings for config in configs):
            algorithms = sorted({config.algorithm for config in configs})
            raise EuchreError(
                f"bad training setting {name}: there is no such setting "
                f"in the trainer or in {' or '.join(algorithms)}"
            )


def _check_agents(config: TrainConfig) -> None:
    """Open the agent that a built-in algorithm needs, so that a bad one stops the sweep now."""
    if config.algorithm == "clone":
        make(config.teacher).close()
    if config.algorithm == "ppo" and config.reference != "uniform":
        make(config.reference).close()


def _plan_variant(
    out: Path, shared: SharedSettings, changes: Changes, seeds: range
) -> PlannedVariant:
    for setting, reason in _FIXED_SETTINGS.items():
        if setting in changes:
            raise EuchreError(f"{setting} cannot be varied: {reason}")
    config = shared.variant_config(changes)
    _check_agents(config)
    settings = as_shown(config)
    varied = {setting: settings[setting] for setting in changes}
    assignments = [f"{setting}={setting_text(varied[setting])}" for setting in sorted(varied)]
    name = ",".join(assignments) or "defaults"
    folder = out / quote(name, safe="=,")
    inputs = input_manifest(config)
    runs = [
        PlannedRun(folder / f"seed-{seed}", shared.run_config(config, seed), inputs)
        for seed in seeds
    ]
    return PlannedVariant(name, varied, config, folder, inputs, runs)
