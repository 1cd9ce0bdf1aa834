"""An algorithm's `state_dict` in a run's state file, which holds only tensors and JSON."""

import json
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from euchre_env.errors import EuchreError

_TENSOR_KEY = "__tensor__"


def split_state(state: dict[str, Any]) -> tuple[str, dict[str, Tensor]]:
    """Return `state` as JSON, in which a name stands for each tensor, and the tensors by name."""
    tensors: dict[str, Tensor] = {}

    def name_tensor(value: object) -> dict[str, str]:
        if not isinstance(value, Tensor):
            raise TypeError(f"it has a value of the type {type(value).__name__}")
        name = f"algorithm/{len(tensors)}"
        tensors[name] = value
        return {_TENSOR_KEY: name}

    try:
        return json.dumps(state, default=name_tensor), tensors
    except (TypeError, ValueError) as error:
        raise EuchreError(
            f"an algorithm's state_dict may hold only tensors and JSON values: {error}"
        ) from None


def join_state(text: str, tensors: Mapping[str, Tensor], device: torch.device) -> dict[str, Any]:
    """Undo `split_state`, and put the tensors on `device`."""

    def find_tensor(value: dict[str, Any]) -> Any:
        return tensors[value[_TENSOR_KEY]].to(device) if _TENSOR_KEY in value else value

    return dict(json.loads(text, object_hook=find_tensor))
