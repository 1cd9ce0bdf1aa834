"""Checks that an ONNX model is deterministic and loads in time, in a process that can be killed.

onnxruntime evaluates a model's constants as it loads, which may take any time and cannot be
interrupted. So `agent.py` runs this file as a script first. To start quickly, it imports nothing of
ours. It reads a line with the model's size and then the model, and writes two lines: one when it
starts to load, and one that says what is wrong with the model or is empty.
"""

import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import onnxruntime  # type: ignore[import-untyped]

_FATAL_ONLY = 4  # At this level onnxruntime logs nothing that it also raises.
# These are the random operators of the ONNX standard, and of onnxruntime's own domain.
_RANDOM_OPERATORS = {
    "Bernoulli",
    "BiasDropout",
    "BitmaskBiasDropout",
    "BitmaskDropout",
    "Multinomial",
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
    "Sampling",
}


def start_session(content: bytes) -> Any:
    """Load a model from the bytes of its file."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A match has a thread of its own for each core.
    options.log_severity_level = _FATAL_ONLY
    # The same bytes must not be read in onnxruntime's own format, which is not checked here.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # Weights in other files would escape the fingerprint, so none may be found.
    folder_setting = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(folder_setting, os.devnull)
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def _source_of_randomness(model: Any) -> str | None:
    parts = list(_parts(model))
    always_false = _always_false_names(parts)
    for node in _of_type(parts, "NodeProto"):
        if node.op_type in _RANDOM_OPERATORS:
            return f"the random operator {node.op_type}"
        # Dropout's optional third input says whether it is in training mode.
        if node.op_type == "Dropout" and set(node.input[2:]) - {"", *always_false}:
            return "a Dropout whose training_mode is not the constant false"
    return None


def _parts(message: Any) -> Iterator[Any]:
    """Yield a protobuf message and all those inside it, which covers subgraphs and functions."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner)


def _of_type(parts: list[Any], name: str) -> list[Any]:
    return [part for part in parts if part.DESCRIPTOR.name == name]


def _always_false_names(parts: list[Any]) -> set[str]:
    """Find the names that mean the constant false in every graph and function that has them."""
    false: set[str] = set()
    others: set[str] = set()
    for node in _of_type(parts, "NodeProto"):
        values = [value.t for value in node.attribute if not value.ref_attr_name]
        is_false = node.op_type == "Constant" and len(values) == 1 and _is_false(values[0])
        (false if is_false and not node.domain else others).update(node.output)
    graphs = _of_type(parts, "GraphProto")
    for graph in graphs:
        for tensor in graph.initializer:
            (false if _is_false(tensor) else others).add(tensor.name)
        others.update(tensor.values.name for tensor in graph.sparse_initializer)
    # Some exporters list the main graph's initializers among its inputs, but nothing feeds those.
    for subgraph in _of_type(parts, "AttributeProto"):
        others.update(value.name for value in subgraph.g.input)
    for function in _of_type(parts, "FunctionProto"):
        others.update(function.input)
    return false - others


def _is_false(tensor: Any) -> bool:
    return [*tensor.raw_data, *tensor.int32_data] == [0] if tensor.dims in ([], [1]) else False


def _empty_model() -> Any:
    """Make a `ModelProto` from onnx's schema alone. Importing the package takes 0.6 s longer."""
    package = find_spec("onnx")
    if package is None or package.origin is None:
        sys.exit("checking a model needs onnx: pip install 'euchre-rl[onnx]'")
    schema = runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))
    return schema["ModelProto"]()


def main() -> None:
    model = _empty_model()
    content = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
    print("loading", flush=True)
    try:
        model.ParseFromString(content)
    except Exception as error:
        print(f"it is not an ONNX model ({error})")
        return
    if source := _source_of_randomness(model):
        print(f"it has {source}, so no seed could repeat its play. Export it in eval mode")
        return
    with suppress(Exception):  # The agent meets the same error, and reports it.
        start_session(content)
    print()


if __name__ == "__main__":
    main()
