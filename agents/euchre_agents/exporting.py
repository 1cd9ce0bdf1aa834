"""Exporting an agent, for use outside this package."""

from pathlib import Path

from euchre_agents.specs import make, parse, printable_spec
from euchre_env.errors import EuchreError


def export(agent: str | Path, out: str | Path) -> None:
    """Write a trained network that reads the observation as an ONNX file, which plays as it does.

    For any other agent, the error gives the command that clones it into such a network.
    """
    # This imports torch, which most uses of the package do not need.
    from euchre_agents.onnx.export import write_onnx

    spec = parse(agent)
    if spec.kind == "unknown":
        make(agent)  # This raises the error that lists the known forms.
    if spec.kind == "onnx":
        raise EuchreError(f"{agent} is an ONNX file already: {spec.path}")
    if spec.temperature:
        raise EuchreError("an exported network plays greedily: export it without the @")
    write_onnx(printable_spec(agent), spec.path if spec.kind == "network" else None, Path(out))
