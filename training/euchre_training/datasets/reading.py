"""A dataset for torch. Its shards are mapped into memory, so only what is used is read."""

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
from euchre_env.errors import EuchreError
from euchre_training.datasets.writing import MANIFEST, DatasetInfo, shard_path

_MAX_MANIFEST_BYTES = 1 << 26


class Decisions(Dataset[dict[str, Tensor]]):
    """A row is a dict of tensors. A slice or an array of rows gives a batch, many times faster."""

    def __init__(self, folder: Path, info: DatasetInfo) -> None:
        self.folder, self.info = folder, info
        self._starts = np.cumsum([0, *info.shards])
        self._shards = [self._mapped(number) for number in range(len(info.shards))]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.folder, self.info)  # a loader's workers map the files themselves

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: Any) -> dict[str, Tensor]:
        rows = (
            np.arange(*index.indices(len(self))) if isinstance(index, slice) else np.asarray(index)
        )
        if rows.size and (
            rows.dtype.kind not in "iu" or not -len(self) <= rows.min() <= rows.max() < len(self)
        ):
            raise IndexError(f"rows must be whole numbers below {len(self):,}")
        rows = rows.astype(np.int64) % len(self)
        numbers = np.searchsorted(self._starts, rows, side="right") - 1
        batch = {
            name: np.empty(rows.shape + column.shape[1:], column.dtype)
            for name, column in self._shards[0].items()
        }
        for number in np.unique(numbers):
            here = numbers == number
            within = rows[here] - self._starts[number]
            for name, column in self._shards[number].items():
                batch[name][here] = column[within]
        return {name: torch.from_numpy(column) for name, column in batch.items()}

    def _mapped(self, number: int) -> dict[str, Any]:
        path = shard_path(self.folder, number)
        try:
            columns = {name: tensor.numpy() for name, tensor in load_file(path).items()}
        except (OSError, SafetensorError) as error:
            raise EuchreError(f"cannot read {path}: {error}") from None
        if {len(column) for column in columns.values()} != {self.info.shards[number]}:
            raise EuchreError(f"{path} is not the shard that {MANIFEST} describes")
        return columns


def open_dataset(folder: str | Path) -> Decisions:
    """What `write_dataset` wrote, as a torch `Dataset`. Its `info` is a `DatasetInfo`."""
    path = Path(folder).absolute() / MANIFEST
    try:
        info = TypeAdapter(DatasetInfo).validate_python(read_json(path, _MAX_MANIFEST_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a dataset: {first_problem(error)}") from None
    return Decisions(path.parent, info)
