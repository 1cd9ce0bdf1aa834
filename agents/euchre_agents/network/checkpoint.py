"""Networks on disk: safetensors files that describe themselves in JSON. Nothing is unpickled.

A built-in network opens without torch.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open

from euchre_agents.network.agent import CompiledAgent, NetworkAgent
from euchre_agents.network.architecture import BUILT_IN, MAX_DEPTH, MAX_WIDTH, Architecture
from euchre_agents.network.encoders import ENCODERS, Inputs
from euchre_agents.trust import require_trust
from euchre_env import __version__
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically
from euchre_env.rules import Rules
from euchre_env.state import Array
from euchre_env.validation import first_problem

if TYPE_CHECKING:
    from torch import Tensor

    from euchre_agents.network.models import Model

METADATA_KEY = "euchre-rl"
FORMAT = 2


class Description(BaseModel):
    model_config = ConfigDict(strict=True)

    kind: Literal["network"]
    network: str
    inputs: Inputs
    observation_version: int  # the encoder's
    width: Annotated[int, Field(ge=1, le=MAX_WIDTH)]
    depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)]
    candidates: bool
    rules: dict[str, Any]
    hands: Annotated[int, Field(ge=0)]  # of training

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.network, self.inputs, self.width, self.depth, self.candidates)


def write_tensors(path: Path, tensors: Mapping[str, "Tensor"], description: dict[str, Any]) -> None:
    import safetensors.torch

    metadata = json.dumps({"format": FORMAT, "package_version": __version__} | description)
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(copies, {METADATA_KEY: metadata}))


def read_metadata(path: Path) -> dict[str, Any]:
    with _opened(path, "np") as file:
        text = (file.metadata() or {}).get(METADATA_KEY)
    try:
        metadata: dict[str, Any] = json.loads(text)
        version = metadata["format"]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise EuchreError(f"{path} is not a euchre-rl checkpoint: it has no description") from None
    if version not in range(1, FORMAT + 1):
        raise EuchreError(f"{path} has format {version!r}; this euchre-rl reads 1 to {FORMAT}")
    return metadata


def read_tensors(path: Path) -> dict[str, "Tensor"]:
    """Copies, since Windows cannot replace a file that is still mapped into memory."""
    with _opened(path, "pt") as file:
        return {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118


def save_network(path: Path, model: "Model", rules: Rules, hands: int) -> None:
    description = Description(
        kind="network",
        observation_version=model.architecture.encoder.version,
        rules=rules.to_dict(),
        hands=hands,
        **vars(model.architecture),
    )
    write_tensors(path, model.module.state_dict(), description.model_dump())


def describe_network(path: Path) -> Description:
    metadata = read_metadata(path)
    if metadata["format"] == 1:  # its networks choose among all legal actions
        metadata["candidates"] = False
    try:
        found = Description.model_validate(metadata)
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a network: {first_problem(error)}") from None
    if found.observation_version != ENCODERS[found.inputs].version:
        raise EuchreError(
            f"{path} was trained on observation version {found.observation_version}, "
            f"and this euchre-rl has version {ENCODERS[found.inputs].version}"
        )
    return found


def load_model(path: Path) -> "Model":
    from euchre_agents.network.models import Model

    architecture = describe_network(path).architecture
    if architecture.network in BUILT_IN:
        _read_built_in(path, architecture)  # before a model of the size that it claims is made
    else:
        require_trust(architecture.network, str(path))
    model, tensors = Model(architecture), read_tensors(path)
    _check_finite(path, {name: tensor.float().numpy() for name, tensor in tensors.items()})
    try:
        model.module.load_state_dict(tensors)
    except RuntimeError as error:
        raise EuchreError(f"the weights in {path} do not fit their network: {error}") from None
    return model.float()


def load_agent(path: Path, name: str) -> NetworkAgent:
    architecture = describe_network(path).architecture
    if architecture.network in BUILT_IN:
        arrays = _read_built_in(path, architecture)
        return CompiledAgent(architecture, arrays, name, _fingerprint(arrays))
    from euchre_agents.network.torch_agent import TorchAgent

    model = load_model(path)
    return TorchAgent(model, name, _fingerprint(model.arrays()))


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[Any]:
    if not path.is_file():
        raise EuchreError(f"there is no checkpoint at {path}")
    try:
        with safe_open(path, framework) as file:
            yield file
    except (SafetensorError, OSError) as error:
        raise EuchreError(f"{path} is cut off or is not a safetensors file: {error}") from None
    except TypeError as error:
        raise EuchreError(f"{path} holds weights of a type that cannot be read: {error}") from None


def _read_built_in(path: Path, architecture: Architecture) -> dict[str, Array]:
    with _opened(path, "np") as file:
        arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
    found, wanted = {name: array.shape for name, array in arrays.items()}, architecture.shapes()
    for name in sorted(found.keys() | wanted.keys()):
        if found.get(name) != wanted.get(name):
            raise EuchreError(
                f"the weights in {path} do not fit their network: {name[:40]!r} has the shape "
                f"{found.get(name)}, not {wanted.get(name)}"
            )
    _check_finite(path, arrays)
    return arrays


def _check_finite(path: Path, arrays: Mapping[str, Array]) -> None:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise EuchreError(f"{path} holds weights that are not finite")


def _fingerprint(arrays: Mapping[str, Array]) -> str:
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()
