"""Saving and loading networks.

A checkpoint is a safetensors file with a JSON description in its metadata, so nothing is ever
unpickled. A built-in network loads without torch, which is therefore imported only where needed.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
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
FORMAT = 4
MAX_BYTES = 1 << 32
_LENGTH_BYTES = 8  # A safetensors file starts with the length of its header.


class Description(BaseModel):
    """What a checkpoint says about its network."""

    model_config = ConfigDict(strict=True)

    kind: Literal["network"]
    network: str
    inputs: Inputs
    observation_version: int  # The version of the encoder that `inputs` names.
    width: Annotated[int, Field(ge=1, le=MAX_WIDTH)]
    depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)]
    candidates: bool
    separate_scores: bool
    rules: dict[str, Any]  # The rules of most of the hands that it trained on.
    hands: Annotated[int, Field(ge=0)]  # The number of hands that it trained on.
    play_temperature: Annotated[float, Field(ge=0, allow_inf_nan=False)]  # At 0 it is greedy.

    @property
    def architecture(self) -> Architecture:
        return Architecture(
            self.network, self.inputs, self.width, self.depth, self.candidates, self.separate_scores
        )


def write_tensors(path: Path, tensors: Mapping[str, "Tensor"], description: dict[str, Any]) -> None:
    """Write a file that `SafetensorsFile` reads, with `description` as its metadata."""
    import safetensors.torch

    metadata = json.dumps({"format": FORMAT, "package_version": __version__} | description)
    # Safetensors refuses tensors that share memory, such as tied weights.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(copies, {METADATA_KEY: metadata}))


class SafetensorsFile:
    """A checkpoint or a run's saved state, with a `format` that this version can read.

    The file is read whole, because Windows cannot replace a file that is mapped into memory.
    """

    def __init__(self, path: Path, newest_format: int = FORMAT) -> None:
        if not path.is_file():
            raise EuchreError(f"there is no checkpoint at {path}")
        self.path = path
        self._content = read_bytes(path, MAX_BYTES)
        header = self._header()
        try:
            self.metadata: dict[str, Any] = json.loads(header["__metadata__"][METADATA_KEY])
            self.format = self.metadata["format"]
        except (KeyError, TypeError, ValueError, RecursionError):
            raise EuchreError(
                f"{path} is not a euchre-rl checkpoint: it has no description"
            ) from None
        if self.format not in range(1, newest_format + 1):
            raise EuchreError(
                f"{path} has format {self.format!r}; this version reads 1 to {newest_format}"
            )

    def arrays(self) -> dict[str, Array]:
        """The contents as NumPy arrays, by name."""
        try:
            return safetensors.numpy.load(self._content)
        except KeyError as error:  # NumPy lacks some types, such as bfloat16.
            raise EuchreError(f"{self.path} holds weights of the type {error}") from None

    def tensors(self) -> dict[str, "Tensor"]:
        """The contents as torch tensors, by name."""
        import safetensors.torch

        return safetensors.torch.load(self._content)

    def _header(self) -> Any:
        """The file's JSON header. Safetensors validates bytes, but reads metadata only by path."""
        try:
            safetensors.deserialize(self._content)  # type: ignore[no-untyped-call]
        except safetensors.SafetensorError as error:
            raise EuchreError(
                f"{self.path} is cut off or is not a safetensors file: {error}"
            ) from None
        length = int.from_bytes(self._content[:_LENGTH_BYTES], "little")
        return json.loads(self._content[_LENGTH_BYTES : _LENGTH_BYTES + length])


class StoredNetwork:
    """A checkpoint whose description is valid, and whose code, if it names any, is trusted.

    `network` replaces the name of the code that the checkpoint holds.
    """

    def __init__(self, path: Path, network: str | None = None) -> None:
        self._file = SafetensorsFile(path)
        if network:
            self._file.metadata["network"] = network
        if self._file.format == 1:
            # The networks of format 1 choose among all legal actions.
            self._file.metadata["candidates"] = False
        if self._file.format <= 2:
            self._file.metadata["separate_scores"] = True
        if self._file.format <= 3:
            self._file.metadata["play_temperature"] = 0.0
        try:
            description = Description.model_validate(self._file.metadata)
        except ValidationError as error:
            problem = first_problem(error)
            raise EuchreError(f"{path} does not describe a network: {problem}") from None
        self.description = description
        self.architecture = description.architecture
        self.hands = description.hands
        if description.observation_version != self.architecture.encoder.version:
            raise EuchreError(
                f"{path} was trained on observation version {description.observation_version}, "
                f"and this euchre-rl has version {self.architecture.encoder.version}"
            )
        if description.network not in BUILT_IN:
            require_trust(description.network, str(path))

    def agent(self, name: str, temperature: float | None = None) -> NetworkAgent:
        """The network as an agent: compiled if it is built in, and otherwise run by torch.

        It plays at the checkpoint's own temperature, or else is the agent `name@temperature`.
        """
        is_built_in = self.architecture.network in BUILT_IN
        greedy = self._compiled_agent(name) if is_built_in else self._user_agent(name)
        stored = greedy.as_stored(self.description.play_temperature)
        return stored if temperature is None else stored.at_temperature(temperature)

    def model(self) -> "Model":
        """The network as a float32 torch module on the CPU."""
        from euchre_agents.network.models import Model

        if self.architecture.network in BUILT_IN:
            # Check the shapes first, or a false description could allocate a huge model.
            self._built_in_weights()
        try:
            model = Model(self.architecture).float()
        except EuchreError as error:
            raise EuchreError(
                f"{error}\nIf the network's code is now in another file, write a checkpoint that "
                f"names it: euchre_agents.copy_checkpoint({str(self._file.path)!r}, "
                "'new.safetensors', network='PATH.py:NAME')"
            ) from error
        try:
            model.module.load_state_dict(self._file.tensors())
        except RuntimeError as error:
            raise self._mismatch_error(str(error)) from None
        self._check_finite(model.arrays())
        return model

    def _compiled_agent(self, name: str) -> NetworkAgent:
        weights = self._built_in_weights()
        fingerprint = built_in_fingerprint(self.architecture, weights)
        return CompiledAgent(self.architecture, weights, name, fingerprint)

    def _user_agent(self, name: str) -> NetworkAgent:
        from euchre_agents.network.torch_agent import TorchAgent

        model = self.model()
        declared = getattr(model.module, "fingerprint", None)
        fingerprint = user_fingerprint(self.architecture, model.arrays(), declared)
        agent = TorchAgent(model, name, fingerprint)
        agent.declares_fingerprint = fingerprint is not None
        return agent

    def _built_in_weights(self) -> dict[str, Array]:
        """The weights as float32, if they are finite and have the architecture's shapes."""
        weights = {name: array.astype(np.float32) for name, array in self._file.arrays().items()}
        found = {name: array.shape for name, array in weights.items()}
        expected = self.architecture.shapes()
        for name in sorted(found.keys() | expected.keys()):
            if found.get(name) != expected.get(name):
                detail = f"{name[:40]!r} is {found.get(name)}, not {expected.get(name)}"
                raise self._mismatch_error(detail)
        self._check_finite(weights)
        return weights

    def _mismatch_error(self, detail: str) -> EuchreError:
        return EuchreError(f"the weights in {self._file.path} do not fit their network: {detail}")

    def _check_finite(self, weights: Mapping[str, Array]) -> None:
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise EuchreError(f"{self._file.path} holds weights that are not finite")


def save_network(
    path: Path, model: "Model", rules: Rules, hands: int, play_temperature: float = 0.0
) -> None:
    """Write the checkpoint of a model that has trained on `hands` hands under `rules`."""
    description = Description(
        kind="network",
        observation_version=model.architecture.encoder.version,
        rules=rules.to_dict(),
        hands=hands,
        play_temperature=play_temperature,
        **asdict(model.architecture),
    )
    write_tensors(path, model.module.state_dict(), description.model_dump())
