"""A sweep's folder: its lock, and the `sweep.json` that keeps its runs comparable.

`sweep.json` holds the settings that all runs share, and the hashes of each variant's input files.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from euchre_env._support.files import read_json, write_atomically
from euchre_env._support.locks import is_empty_folder, locked_folder
from euchre_env._support.validation import first_problem
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.result_cache import rule_options
from euchre_training.config import TrainConfig
from euchre_training.runs.files import STATE_FILE
from euchre_training.sweeps.input_files import InputFiles
from euchre_training.sweeps.plan import PlannedVariant, setting_text
from euchre_training.sweeps.settings import SharedSettings

MANIFEST = "sweep.json"
_MAX_MANIFEST_BYTES = 1 << 26

# The keys are a variant's folder name, and then the name of an input file in its settings.
_HashesByVariant = dict[str, dict[str, str]]


@dataclass(frozen=True)
class _Manifest:
    """The stored format. Format 1 has no hashes, so its files are taken as they are found."""

    format: Literal[1, 2]
    settings: dict[str, Any]
    input_files: _HashesByVariant = field(default_factory=dict)


def stored_settings(out: Path) -> SharedSettings | None:
    """Return the shared settings of the sweep in `out`, if there is one."""
    if not (out / MANIFEST).exists():
        return None
    return SharedSettings.from_stored(_read_manifest(out / MANIFEST).settings)


@contextmanager
def claim_folder(
    out: Path, shared: SharedSettings, variants: list[PlannedVariant]
) -> Iterator[None]:
    """Lock `out`, which must be new or hold a sweep of the same settings and input files."""
    # This first check keeps a lock file out of a folder that is not ours.
    _check_is_ours(out)
    with locked_folder(out):
        _check_is_ours(out)
        settings = shared.to_stored()
        hashes: _HashesByVariant = {}
        if (out / MANIFEST).exists():
            stored = _read_manifest(out / MANIFEST)
            settings = stored.settings
            _check_settings(out, SharedSettings.from_stored(settings), variants)
            # A file may still be corrected while no run has been trained with it.
            for name, files in stored.input_files.items():
                if any((out / name).glob(f"*/{STATE_FILE}")):
                    hashes[name] = files
        current_files: InputFiles = {}
        for variant in variants:
            current_files |= variant.input_files
        _check_input_files(out, hashes, current_files)
        for variant in variants:
            own_hashes = {name: file.sha256 for name, file in variant.input_files.items()}
            hashes.setdefault(variant.folder.name, own_hashes)
        manifest = _Manifest(format=2, settings=settings, input_files=hashes)
        write_atomically(out / MANIFEST, json.dumps(asdict(manifest)).encode())
        yield


def _check_is_ours(out: Path) -> None:
    if not (out / MANIFEST).exists() and not is_empty_folder(out):
        raise EuchreError(f"{out} is not empty and holds no sweep: choose a new folder")


def _read_manifest(path: Path) -> _Manifest:
    try:
        return TypeAdapter(_Manifest).validate_python(read_json(path, _MAX_MANIFEST_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a sweep: {first_problem(error)}") from None


def _check_settings(out: Path, stored: SharedSettings, variants: list[PlannedVariant]) -> None:
    """The stored settings must give every variant the config that it has now."""
    for variant in variants:
        # The algorithms are compared first, so that code which only the folder names is not run.
        algorithm = stored.trainer_config(variant.settings).algorithm
        _check_same(out, f"algorithm={algorithm}", f"algorithm={variant.config.algorithm}")
        stored_config = stored.variant_config(variant.settings)
        for old, new in zip(_as_typed(stored_config), _as_typed(variant.config), strict=True):
            _check_same(out, old, new)


def _check_same(out: Path, old_assignment: str, new_assignment: str) -> None:
    if old_assignment != new_assignment:
        new_value = new_assignment.partition("=")[2]
        raise EuchreError(
            f"the sweep in {out} has {old_assignment}, not {new_value}: "
            "give the same settings, or choose a new folder"
        )


def _as_typed(config: TrainConfig) -> list[str]:
    """Return each setting and each rule as the user would type it."""
    settings = config.to_dict()
    del settings["rules"]
    assignments = [f"{name}={setting_text(value)}" for name, value in settings.items()]
    return assignments + rule_options(config.rules)


def _check_input_files(out: Path, stored: _HashesByVariant, current: InputFiles) -> None:
    for variant, hashes in stored.items():
        for name, sha256 in hashes.items():
            if name in current and current[name].sha256 != sha256:
                raise EuchreError(
                    f"{current[name].path} has changed since the runs in {out / variant} were "
                    "trained with it: put the earlier file back, or choose a new folder"
                )
