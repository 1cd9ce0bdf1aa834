"""Writing a trained network to another file: an ONNX model, or a checkpoint for moved code."""

from pathlib import Path

from euchre_agents.external.trust import trust
from euchre_agents.specs import make, parse, printable_spec, weights_path
from euchre_env._support.files import check_output
from euchre_env.errors import EuchreError


def export(agent: str | Path, out: str | Path) -> None:
    """Write a trained network that reads the observation as an ONNX file, which plays as it does.

    That is an `mlp` or your own network with `inputs=observation`, which may read the history too.
    For any other agent, the error gives the command that clones it into such a network.

    The file takes float32 observations and masks with relative suits, and an int64 history. It
    chooses the network's actions, unless two logits are equal to within rounding. An illegal action
    gets the logit -10⁹, and so does a pruned one if the network chooses among the candidates.

    For `SPEC@T` or a run with a `play_temperature`, the file stores T under that key. Its logits
    are not divided by T, so an app samples from the softmax of `logits / T`.
    """
    # This imports torch, which most uses of the package do not need.
    from euchre_agents.onnx.export import write_onnx

    spec = parse(agent)
    if spec.kind == "unknown":
        make(agent)  # This raises the error that lists the known forms.
    if spec.kind == "onnx":
        raise EuchreError(f"{agent} is an ONNX file already: {spec.path}")
    checkpoint = spec.path if spec.kind == "network" else None
    write_onnx(printable_spec(agent), checkpoint, spec.temperature, Path(out))


def copy_checkpoint(agent: str | Path, out: str | Path, network: str) -> None:
    """Copy the weights of your own network to `out`, as a checkpoint whose code is `network`.

    Use it once the class has moved, as from a notebook to `net.py:Net`. That code is then trusted.
    """
    # This imports pydantic, which is slow.
    from euchre_agents.network.checkpoint import StoredNetwork, write_tensors

    source = weights_path(agent)
    if source is None:
        raise EuchreError(f"{agent} is neither a run's folder nor a checkpoint")
    out = Path(out)
    if out.suffix.lower() != ".safetensors":
        raise EuchreError(f"a checkpoint's name must end in .safetensors, not {out}")
    check_output(out)
    trust(network)
    stored = StoredNetwork(source, network)
    write_tensors(out, stored.model().module.state_dict(), stored.description.model_dump())
