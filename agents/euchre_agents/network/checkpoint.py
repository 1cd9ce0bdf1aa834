"""Networks on disk: safetensors files that describe themselves in JSON. Nothing is unpickled."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

import safetensors.torch
import torch
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.features import VERSIONS, Inputs
from euchre_agents.network.model import BUILT_IN, Architecture
from euchre_agents.trust import require_trust
from euchre_env import __version__
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically
from euchre_env.rules import Rules
from euchre_env.validation import first_problem

METADATA_KEY = "euchre-rl"
FORMAT = 1
MAX_WIDTH, MAX_DEPTH = 8192, 32


class Description(BaseModel):
    model_config = ConfigDict(strict=True)

    kind: Literal["network"]
    network: str
    inputs: Inputs
    observation_version: int
    width: Annotated[int, Field(ge=1, le=MAX_WIDTH)]
    depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)]
    rules: dict[str, Any]
    hands: int  # of training


def write_tensors(path: Path, tensors: dict[str, Tensor], description: dict[str, Any]) -> None:
    metadata = json.dumps({"format": FORMAT, "package_version": __version__} | description)
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(copies, {METADATA_KEY: metadata}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not path.is_file():
        raise EuchreError(f"there is no checkpoint at {path}")
    try:
        with safe_open(path, "pt") as file:
            description = json.loads((file.metadata() or {})[METADATA_KEY])
            version = description["format"]
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise EuchreError(f"{path} is cut off or is not a safetensors file: {error}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise EuchreError(f"{path} is not a euchre-rl checkpoint: it has no description") from None
    if version != FORMAT:
        raise EuchreError(f"{path} has format {version!r}, and this euchre-rl reads only {FORMAT}")
    return tensors, description


def save_network(
    path: Path, module: nn.Module, architecture: Architecture, rules: Rules, hands: int
) -> None:
    description = Description(
        kind="network",
        observation_version=VERSIONS[architecture.inputs],
        rules=rules.to_dict(),
        hands=hands,
        **vars(architecture),
    )
    write_tensors(path, module.state_dict(), description.model_dump())


def load_network(path: Path) -> tuple[nn.Module, Architecture]:
    tensors, metadata = read_tensors(path)
    try:
        found = Description.model_validate(metadata)
    except ValidationError as error:
        raise EuchreError(f"{path} does not describe a network: {first_problem(error)}") from None
    if found.observation_version != VERSIONS[found.inputs]:
        raise EuchreError(
            f"{path} was trained on observation version {found.observation_version}, "
            f"and this euchre-rl has version {VERSIONS[found.inputs]}"
        )
    architecture = Architecture(found.network, found.inputs, found.width, found.depth)
    if found.network != BUILT_IN:
        require_trust(found.network, str(path))
    if not all(tensor.float().isfinite().all() for tensor in tensors.values()):
        raise EuchreError(f"{path} holds weights that are not finite")
    # On the meta device nothing is allocated, however large the description claims to be.
    with torch.device("meta" if found.network == BUILT_IN else "cpu"):
        module = architecture.build()
    try:
        module.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        raise EuchreError(f"the weights in {path} do not fit their network: {error}") from None
    return module.float(), architecture


def load_agent(path: Path, name: str) -> NetworkAgent:
    module, architecture = load_network(path)
    digest = hashlib.sha256()
    for _, tensor in sorted(module.state_dict().items()):
        digest.update(tensor.numpy().tobytes())
    return NetworkAgent(module, architecture.inputs, name, digest.hexdigest())
