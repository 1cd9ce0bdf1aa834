"""What a run may change once it has begun, and what must stay as it was saved."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from euchre_agents.external.trust import require_trust, trust
from euchre_agents.specs import RUN_WEIGHTS, printable_spec
from euchre_env._support.manifest import Manifest, as_typed, require_same
from euchre_training.algorithm_settings import load_algorithm, plain_values
from euchre_training.config import TrainConfig, accept_specs, convert_specs, overridden
from euchre_training.runs.co_players import needs_teacher
from euchre_training.runs.folder import SavedRun
from euchre_training.runs.input_files import input_manifest
from euchre_training.runs.progress import Progress

# A resumed run may change these settings, and no others.
_ADJUSTABLE = {
    "minutes",
    "hands",
    "threads",
    "device",
    "guest",
    "guest_partner_share",
    "guest_opponents_share",
    "report_seconds",
    "report_hands",
    "keep_every",
    "keep_count",
}
_ALTERNATIVE = "start a new run"


def resumed_config(
    out: Path, saved: SavedRun, changes: dict[str, Any], assume_unchanged: bool = False
) -> TrainConfig:
    """Return the saved settings with `changes`, if that is still the run that was saved."""
    # The other settings cannot be read for another algorithm, so it is compared first.
    algorithm = TrainConfig(algorithm=changes.get("algorithm", saved.config.algorithm)).algorithm
    stored = Manifest([f"algorithm={saved.config.algorithm}"])
    require_same(out, stored, Manifest([f"algorithm={algorithm}"]), alternative=_ALTERNATIVE)

    config = adjusted(saved.config, changes)
    files = files_in_use(config, saved.progress, saved.opponent or config.guests[0])
    # A run may have its own agent as a co-player, and that changes with every save.
    own_agent = (out / RUN_WEIGHTS).resolve()
    hashes = {
        name: digest
        for name, digest in files.hashes.items()
        if files.paths[name].resolve() != own_agent
    }
    require_same(
        out,
        Manifest(_fixed_settings(saved.config), saved.input_hashes),
        Manifest(_fixed_settings(config), hashes, files.paths),
        # A file may still be corrected while nothing has been trained with it.
        assume_unchanged=assume_unchanged or saved.progress.rounds == 0,
        alternative=_ALTERNATIVE,
    )
    return config


def adjusted(config: TrainConfig, changes: dict[str, Any]) -> TrainConfig:
    """Apply the caller's `changes` to the settings of a run that has begun."""
    changed = accept_specs(TrainConfig.of(overridden(config.to_dict(), changes)))
    if "guest" in changes:
        authorize(changed.guest_code(), from_saved_run=False)
    if changed.algorithm_settings != config.algorithm_settings:
        # The values for a user's algorithm are still text, and only its class can convert them.
        authorize(config.user_code(), from_saved_run=True)
        converted = plain_values(changed.settings_for(load_algorithm(config.algorithm)))
        given = {name: converted[name] for name in changed.algorithm_settings}
        changed = replace(changed, algorithm_settings=given)
    return changed


def authorize(code: Iterable[str], from_saved_run: bool) -> None:
    """Trust the code that the caller names. That of a saved run must have been trusted before."""
    for name in code:
        if from_saved_run:
            require_trust(name, "this run")
        else:
            trust(name)


def files_in_use(config: TrainConfig, progress: Progress, opponent: str) -> Manifest:
    """Hash the files that the rest of the run needs. A fine-tuned `init` is not among them."""
    agents = [opponent, *config.guests]
    if needs_teacher(config, progress):
        agents.append(config.init)
    return input_manifest(config, agents)


def _fixed_settings(config: TrainConfig) -> list[str]:
    settings = convert_specs(config, printable_spec).to_dict()
    return as_typed({name: settings[name] for name in settings if name not in _ADJUSTABLE})
