"""Networks on disk: safetensors files that describe themselves in JSON. Nothing is unpickled.

A built-in network opens without torch.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from euchre_agents.external.trust import require_trust
from euchre_agents.network.agent import CompiledAgent, NetworkAgent
from euchre_agents.network.architecture import BUILT_IN, MAX_DEPTH, MAX_WIDTH, Architecture
from euchre_agents.network.encoders.catalogue import Inputs
from euchre_agents.network.fingerprints import built_in_fingerprint, user_fingerprint
from euchre_env import __version__
from euchre_env._support.files import read_bytes, write_atomically
from euchre_env._support.validation import first_problem
from euchre_env.core.rules import Rules
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError

if TYPE_CHECKING:
    from torch import Tensor

    from euchre_agents.network.models import Model

METADATA_KEY = "euchre-rl"
FORMAT = 2
MAX_BYTES = 1 << 32
_LENGTH_BYTES = 8  # a safetensors file starts with the length of its header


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


class SafetensorsFile:
    """One of our files, read whole: Windows cannot replace one that is mapped into memory."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise EuchreError(f"there is no checkpoint at {path}")
        self.path, self._content = path, read_bytes(path, MAX_BYTES)
        try:
            safetensors.deserialize(self._content)  # type: ignore[no-untyped-call]
        except safetensors.SafetensorError as error:
            raise EuchreError(f"{path} is cut off or is not a safetensors file: {error}") from None
        length = int.from_bytes(self._content[:_LENGTH_BYTES], "little")
        header = json.loads(self._content[_LENGTH_BYTES : _LENGTH_BYTES + length])
        try:
            self.metadata: dict[str, Any] = json.loads(header["__metadata__"][METADATA_KEY])
            self.format = self.metadata["format"]
        except (KeyError, TypeError, ValueError, RecursionError):
            problem = "is not a euchre-rl checkpoint: it has no description"
            raise EuchreError(f"{path} {problem}") from None
        if self.format not in range(1, FORMAT + 1):
            raise EuchreError(
                f"{path} has format {self.format!r}; this version reads 1 to {FORMAT}"
            )

    def arrays(self) -> dict[str, Array]:
        try:
            return safetensors.numpy.load(self._content)
        except KeyError as error:
            raise EuchreError(f"{self.path} holds weights of the type {error}") from None

    def tensors(self) -> dict[str, "Tensor"]:
        import safetensors.torch

        return safetensors.torch.load(self._content)


class StoredNetwork:
    """A checkpoint that is well described, and whose code, if it names any, is trusted."""

    def __init__(self, path: Path) -> None:
        self._file = file = SafetensorsFile(path)
        if file.format == 1:  # its networks choose among all legal actions
            file.metadata["candidates"] = False
        try:
            found = Description.model_validate(file.metadata)
        except ValidationError as error:
            problem = first_problem(error)
            raise EuchreError(f"{path} does not describe a network: {problem}") from None
        self.architecture, self.hands = found.architecture, found.hands
        if found.observation_version != self.architecture.encoder.version:
            raise EuchreError(
                f"{path} was trained on observation version {found.observation_version}, "
                f"and this euchre-rl has version {self.architecture.encoder.version}"
            )
        if found.network not in BUILT_IN:
            require_trust(found.network, str(path))

    def agent(self, name: str) -> NetworkAgent:
        if self.architecture.network in BUILT_IN:
            arrays = self._built_in_arrays()
            fingerprint = built_in_fingerprint(self.architecture, arrays)
            return CompiledAgent(self.architecture, arrays, name, fingerprint)
        from euchre_agents.network.torch_agent import TorchAgent

        model = self.model()
        declared = getattr(model.module, "fingerprint", None)
        agent = TorchAgent(
            model, name, user_fingerprint(self.architecture, model.arrays(), declared)
        )
        agent.declares_fingerprint = agent.fingerprint is not None
        return agent

    def model(self) -> "Model":
        from euchre_agents.network.models import Model

        if self.architecture.network in BUILT_IN:
            self._built_in_arrays()  # before a model of the size that it claims is made
        model = Model(self.architecture).float()
        try:
            model.module.load_state_dict(self._file.tensors())
        except RuntimeError as error:
            raise self._misfit(str(error)) from None
        self._check_finite(model.arrays())
        return model

    def _built_in_arrays(self) -> dict[str, Array]:
        arrays = {name: array.astype(np.float32) for name, array in self._file.arrays().items()}
        found = {name: array.shape for name, array in arrays.items()}
        wanted = self.architecture.shapes()
        for name in sorted(found.keys() | wanted.keys()):
            if found.get(name) != wanted.get(name):
                raise self._misfit(f"{name[:40]!r} is {found.get(name)}, not {wanted.get(name)}")
        self._check_finite(arrays)
        return arrays

    def _misfit(self, how: str) -> EuchreError:
        return EuchreError(f"the weights in {self._file.path} do not fit their network: {how}")

    def _check_finite(self, arrays: Mapping[str, Array]) -> None:
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise EuchreError(f"{self._file.path} holds weights that are not finite")


def load_agent(path: Path, name: str) -> NetworkAgent:
    return StoredNetwork(path).agent(name)


def save_network(path: Path, model: "Model", rules: Rules, hands: int) -> None:
    description = Description(
        kind="network",
        observation_version=model.architecture.encoder.version,
        rules=rules.to_dict(),
        hands=hands,
        **vars(model.architecture),
    )
    write_tensors(path, model.module.state_dict(), description.model_dump())
