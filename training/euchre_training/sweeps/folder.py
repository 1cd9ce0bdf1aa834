"""A sweep's folder: its lock, and the `sweep.json` that keeps its runs comparable.

Each run is in `VARIANT/seed-N/`. `sweep.json` holds the settings that all runs share, and the
hashes of each variant's input files. `ratings.json` holds the matches played so far, which are
reused as a tournament's are.

A sweep that is given again trains and rates only what is missing. When it is interrupted or killed,
or one of its runs fails, the runs in progress save and stop. A run whose own process is killed by a
signal goes on from its last report, up to three times.

A sweep refuses to resume if its runs would not be comparable, and says why:

- A shared setting has changed, and a variant uses it.
- A file that the settings name has changed since a run was trained with it. These are the source
  files of `algorithm`, `network` and `reward`, and the files of agents: `init`, each co-player, and
  any that an algorithm's own settings name, such as `teacher` and `reference`. An agent's files are
  its weights, parameters or source file, or the words of its `exec:` command. Files that your code
  imports or reads in turn are not checked.
- `--eval-hands` or `--seed` has changed. Delete `ratings.json` to rate the runs on other deals.

`--assume-unchanged` goes on after a file has changed, and takes the new file as the sweep's own
from then on. It also reuses the ratings against an agent that declares no fingerprint. It never
lets a setting change.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from euchre_env._support.files import read_json, write_atomically
from euchre_env._support.locks import is_empty_folder, locked_folder
from euchre_env._support.manifest import Manifest, as_typed, require_same
from euchre_env._support.validation import first_problem
from euchre_env.errors import EuchreError
from euchre_training.runs.files import STATE_FILE
from euchre_training.sweeps.plan import PlannedVariant
from euchre_training.sweeps.settings import SharedSettings, as_shown

SWEEP_FILE = "sweep.json"
_MAX_BYTES = 1 << 26


@dataclass(frozen=True)
class _SweepFile:
    """The stored format. Format 1 has no hashes, so its files are taken as they are found.

    Formats 2 and 3 differ only in what `auto` means for action pruning.
    """

    format: Literal[1, 2, 3]
    settings: dict[str, Any]
    # The keys are a variant's folder name, and then the name of an input file in its settings.
    input_files: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def shared_settings(self) -> SharedSettings:
        shared = SharedSettings.from_stored(self.settings)
        return replace(shared, prunes_under_any_reward=self.format < 3)


def stored_settings(out: Path) -> SharedSettings | None:
    """Return the shared settings of the sweep in `out`, if there is one."""
    stored = _read(out)
    return stored.shared_settings() if stored else None


@contextmanager
def claim_folder(
    out: Path, shared: SharedSettings, variants: list[PlannedVariant], assume_unchanged: bool
) -> Iterator[None]:
    """Lock `out`, which must be new or hold a sweep of the same settings and input files."""
    # This first check keeps a lock file out of a folder that is not ours.
    _check_is_ours(out)
    with locked_folder(out):
        _check_is_ours(out)
        stored = _read(out) or _SweepFile(format=3, settings=shared.to_stored())
        _check_settings(out, stored.shared_settings(), variants)
        input_files = _checked_input_files(out, stored, variants, assume_unchanged)
        updated = replace(stored, format=3 if stored.format == 3 else 2, input_files=input_files)
        write_atomically(out / SWEEP_FILE, json.dumps(asdict(updated)).encode())
        yield


def _check_is_ours(out: Path) -> None:
    if not (out / SWEEP_FILE).exists() and not is_empty_folder(out):
        raise EuchreError(f"{out} is not empty and holds no sweep: choose a new folder")


def _read(out: Path) -> _SweepFile | None:
    path = out / SWEEP_FILE
    if not path.exists():
        return None
    try:
        return TypeAdapter(_SweepFile).validate_python(read_json(path, _MAX_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a sweep: {first_problem(error)}") from None


def _check_settings(out: Path, stored: SharedSettings, variants: list[PlannedVariant]) -> None:
    """The stored settings must give every variant the config that it has now."""

    def compare(old: dict[str, Any], new: dict[str, Any]) -> None:
        require_same(out, Manifest(as_typed(old)), Manifest(as_typed(new)))

    for variant in variants:
        # The algorithms are compared first, so that code which only the folder names is not run.
        algorithm = stored.trainer_config(variant.settings).algorithm
        compare({"algorithm": algorithm}, {"algorithm": variant.config.algorithm})
        compare(as_shown(stored.variant_config(variant.settings)), as_shown(variant.config))


def _checked_input_files(
    out: Path, stored: _SweepFile, variants: list[PlannedVariant], assume_unchanged: bool
) -> dict[str, dict[str, str | None]]:
    """Compare the variants' files with those of all earlier runs. Return the hashes to store."""
    all_inputs = [variant.inputs for variant in variants]
    current = Manifest(
        hashes={file: digest for inputs in all_inputs for file, digest in inputs.hashes.items()},
        paths={file: path for inputs in all_inputs for file, path in inputs.paths.items()},
    )
    input_files = {variant.folder.name: dict(variant.inputs.hashes) for variant in variants}
    for name, hashes in stored.input_files.items():
        # A file may still be corrected while no run has been trained with it.
        if any((out / name).glob(f"*/{STATE_FILE}")):
            earlier = Manifest(hashes=hashes)
            require_same(out / name, earlier, current, assume_unchanged=assume_unchanged)
            input_files[name] = {file: current.hashes.get(file, hashes[file]) for file in hashes}
    return input_files
