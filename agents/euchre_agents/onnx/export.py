"""Exporting a trained network as an ONNX file that plays as the network does."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from euchre_agents.network.architecture import SCORER
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.network.models import Model
from euchre_agents.network.policy import MIN_ACTION_GAP
from euchre_agents.onnx.pruning import CandidateMask
from euchre_agents.onnx.signature import (
    INPUT_SHAPES,
    LOGITS,
    SUITS_KEY,
    TEMPERATURE_KEY,
    VERSION_KEY,
)
from euchre_env._support.extras import import_extra
from euchre_env._support.files import OutputKind, check_output, write_atomically
from euchre_env._support.shell import shell_command
from euchre_env.core.actions import ACTIONS
from euchre_env.core.cards import CARDS
from euchre_env.errors import EuchreError
from euchre_env.history import History
from euchre_env.observation import OBSERVATION_VERSION
from euchre_env.table import Table
from euchre_env.view import Views

ONNX_MODEL = OutputKind("an ONNX model", ".onnx")
_MASKED_LOGIT = -1e9
_OPSET = 18  # Browsers and phones run this version of ONNX's operators.


class _Policy(nn.Module):
    """A network with the inputs and the output of `signature.py`."""

    def __init__(self, model: Model, is_mixed: bool) -> None:
        super().__init__()
        self.samples_by_points = is_mixed and model.has_scores
        self.model = model
        self.candidates = CandidateMask() if model.architecture.candidates else None

    def forward(self, observation: Tensor, mask: Tensor, *history: Tensor) -> Tensor:
        extras = {"history": History(*history)} if history else {}  # type: ignore[arg-type]
        outputs, scores, _ = self.model.run_module(observation, **extras)
        points = logits = outputs[:, :ACTIONS]
        if scores is not None:
            logits = torch.cat([scores[:, :CARDS], logits[:, CARDS:]], 1)
        if self.candidates:
            mask = self.candidates(self.model.split_into_segments(observation), mask)
        if self.samples_by_points:
            # These are the advantages of `policy.py`, where the scores only name the greedy action.
            greedy = torch.where(mask > 0, logits, _MASKED_LOGIT).argmax(1, keepdim=True)
            advantages = (points - points.gather(1, greedy)).clamp(max=-MIN_ACTION_GAP)
            logits = torch.where(torch.arange(ACTIONS) == greedy, 0, advantages)
        return torch.where(mask > 0, logits, _MASKED_LOGIT)


def write_onnx(spec: str, checkpoint: Path | None, temperature: float | None, out: Path) -> None:
    """Export the agent `spec`, whose weights are in `checkpoint` if it is a trained network.

    The file plays at `temperature`, or else at the checkpoint's own.
    """
    if out.suffix.lower() != ONNX_MODEL.ending:
        raise EuchreError(f"the file's name must end in .onnx to load as an agent, not {out}")
    check_output(out, ONNX_MODEL)
    if checkpoint is None:
        raise _not_exportable(spec, "it is not a trained network")
    stored = StoredNetwork(checkpoint)
    model = _exportable_model(spec, stored)
    if temperature is None:
        temperature = stored.description.play_temperature
    import_extra("onnxscript", "onnx", "exporting")

    views = Views.of([Table(game=game).view() for game in range(3)])
    examples = [torch.from_numpy(array).float() for array in views.observations("relative")]
    if model.reads("history"):
        examples += [torch.from_numpy(array).long() for array in views.history("relative")]
    batch = {0: torch.export.Dim("batch")}
    history_shapes = [(batch,) * len(History._fields)] if model.reads("history") else []
    try:
        with _quiet_exporter():
            program = torch.onnx.export(
                _Policy(model, is_mixed=temperature > 0).eval(),
                tuple(examples),
                input_names=list(INPUT_SHAPES)[: len(examples)],
                output_names=[LOGITS],
                dynamic_shapes=(batch, batch, *history_shapes),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise _not_exportable(spec, f"torch cannot trace it ({error.__cause__!r:.300})") from error
    assert program is not None
    # Torch notes where each operation came from, with the paths of this machine.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.model.metadata_props[SUITS_KEY] = "relative"
    program.model.metadata_props[VERSION_KEY] = str(OBSERVATION_VERSION)
    if temperature:
        program.model.metadata_props[TEMPERATURE_KEY] = repr(temperature)
    write_atomically(out, program.model_proto.SerializeToString())


def _exportable_model(spec: str, stored: StoredNetwork) -> Model:
    inputs = stored.architecture.inputs
    if inputs != "observation":
        raise _not_exportable(spec, f"it reads the {inputs} inputs, and not the observation")
    model = stored.model()
    if stored.architecture.network == SCORER or model.reads("features"):
        raise _not_exportable(spec, "it also reads each action's features")
    return model


def _not_exportable(spec: str, cause: str) -> EuchreError:
    teacher = shell_command(f"teacher={spec}")
    return EuchreError(
        f"{spec} cannot be exported, as {cause}. Clone it, and export the clone:\n"
        f"  euchre train --out runs/clone --algorithm clone --set {teacher} "
        "--set inputs=observation --set network=mlp"
    )


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """The exporter warns about its own workings, which a user cannot act on."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
