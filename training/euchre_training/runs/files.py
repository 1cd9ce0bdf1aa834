"""The names of a run's files."""

from pathlib import Path

STATE_FILE, METRICS_FILE, SNAPSHOTS = "state.safetensors", "metrics.jsonl", "snapshots"


def snapshot_path(folder: Path, hands: int) -> Path:
    return folder / SNAPSHOTS / f"{hands}.safetensors"


def snapshots_in(folder: Path) -> dict[int, Path]:
    paths = (folder / SNAPSHOTS).glob("*.safetensors")
    return dict(sorted((int(path.stem), path) for path in paths if path.stem.isdecimal()))
