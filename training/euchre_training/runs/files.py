"""The names of the files in a run's folder. Unlike `folder`, this module needs no torch."""

from pathlib import Path

STATE_FILE = "state.safetensors"
METRICS_FILE = "metrics.jsonl"
SNAPSHOTS = "snapshots"


def snapshot_path(folder: Path, hands: int) -> Path:
    return folder / SNAPSHOTS / f"{hands}.safetensors"


def snapshots_in(folder: Path) -> dict[int, Path]:
    """Return the snapshots of a run by their hands of training, in rising order."""
    paths = (folder / SNAPSHOTS).glob("*.safetensors")
    by_hands = {int(path.stem): path for path in paths if path.stem.isdecimal()}
    return dict(sorted(by_hands.items()))
