"""The names of the files in a run's folder. Unlike `folder`, this module needs no torch.

- `agent.safetensors` is the network. The path of this file or of the folder is the agent's spec.
- `snapshots/HANDS.safetensors` is the network at each multiple of `keep_every` hands, or after each
  of `keep_count` equal parts of the budget. Each path is a spec too.
- `state.safetensors` has all that resuming needs, including the settings and the reports.
- `metrics.jsonl` has a line for each report, and `events.out.tfevents.*` has the same figures for
  TensorBoard.

Those logs only grow, so a reader can hold them open and follow them. Every other file is replaced
whole, and nothing is unpickled.
"""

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
