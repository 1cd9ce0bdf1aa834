"""Reading a dataset with torch. Its shards are memory-mapped, so only the rows in use are read."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.utils.data import Dataset

from euchre_env._support.files import read_json
from euchre_env._support.validation import first_problem
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_training.datasets.writing import MANIFEST, DatasetInfo, shard_path

_MAX_MANIFEST_BYTES = 1 << 26


class Decisions(Dataset[dict[str, Tensor]]):
    """A memory-mapped torch dataset whose rows are decisions, each a dict of tensors.

    Indexing it with a slice or an array gives a whole batch, which is many times faster than a
    `DataLoader`. A row has these columns:

    - `observation` and `mask`, int8 `[446]` and `[33]`: as in the environments.
    - `action`, int64: the id of the chosen action.
    - `return`, float32: the points of the acting seat's team in this hand, minus the other team's.
    - `seat`, int8: the acting seat.
    - `hand`, int64: the number of the hand in the dataset, from 0.
    - `hidden_cards`, int8 `[24]`: where each card is. 0 to 3 is a seat, counted clockwise from the
      acting one. 4 is the kitty or the upcard, 5 is discarded, and 6 is played.
    - `action_values`, float32 `[33]`: each action's expected reward, or -inf if it is not legal.
      Only a network in a checkpoint and `master` have this column.
    """

    def __init__(self, folder: Path, info: DatasetInfo) -> None:
        self.folder = folder
        self.info = info
        self._shard_starts = np.cumsum([0, *info.shards])
        self._shards = [self._map_shard(number) for number in range(len(info.shards))]

    def __reduce__(self) -> tuple[Any, ...]:
        # A DataLoader's workers map the files themselves, so the data is not copied to them.
        return type(self), (self.folder, self.info)

    def __len__(self) -> int:
        return int(self._shard_starts[-1])

    def __getitem__(self, index: Any) -> dict[str, Tensor]:
        rows = self._rows(index)
        shard_numbers = np.searchsorted(self._shard_starts, rows, side="right") - 1
        batch = {
            name: np.empty(rows.shape + column.shape[1:], column.dtype)
            for name, column in self._shards[0].items()
        }
        for number in np.unique(shard_numbers):
            in_shard = shard_numbers == number
            shard_rows = rows[in_shard] - self._shard_starts[number]
            for name, column in self._shards[number].items():
                batch[name][in_shard] = column[shard_rows]
        return {name: torch.from_numpy(column) for name, column in batch.items()}

    def _rows(self, index: Any) -> Array:
        """Turn an integer, a slice or an array into checked row numbers, none of them negative."""
        length = len(self)
        rows = np.arange(*index.indices(length)) if isinstance(index, slice) else np.asarray(index)
        if rows.size:
            are_integers = rows.dtype.kind in "iu"
            if not are_integers or rows.min() < -length or rows.max() >= length:
                raise IndexError(f"rows must be whole numbers below {length:,}")
        return rows.astype(np.int64) % length

    def _map_shard(self, number: int) -> dict[str, Array]:
        path = shard_path(self.folder, number)
        try:
            columns = {name: tensor.numpy() for name, tensor in load_file(path).items()}
        except (OSError, SafetensorError) as error:
            raise EuchreError(f"cannot read {path}: {error}") from None
        lengths = {len(column) for column in columns.values()}
        if lengths != {self.info.shards[number]}:
            raise EuchreError(f"{path} is not the shard that {MANIFEST} describes")
        return columns


def open_dataset(folder: str | Path) -> Decisions:
    """Open what `write_dataset` wrote, as a torch `Dataset`. Its `info` is a `DatasetInfo`."""
    path = Path(folder).absolute() / MANIFEST
    try:
        info = TypeAdapter(DatasetInfo).validate_python(read_json(path, _MAX_MANIFEST_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a dataset: {first_problem(error)}") from None
    return Decisions(path.parent, info)
