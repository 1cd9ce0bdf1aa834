"""An ONNX model as an agent, run by onnxruntime.

A model is refused when it is loaded if:

- its weights are not in the file itself;
- it has a random operator, or a `Dropout` whose `training_mode` is not the constant false, in any
  graph or function. No seed could repeat its play;
- loading it takes over four times the timeout, and over a second. It is first loaded in another
  process, which is killed then.

A logit that is NaN for a legal action, or no answer within the timeout, is a fault of the agent. A
model that has timed out stops once its current operator ends, and keeps a core busy until then. The
match does not wait for that. A model's memory is not bounded, so run a competition among strangers
under a memory limit, such as a container's.
"""

import hashlib
import os
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, agent_failure, checked_temperature, require_turn
from euchre_agents.external.process import FIRST_ANSWER_TIMEOUTS
from euchre_agents.network.agent import name_at
from euchre_agents.network.fingerprints import sampling_fingerprint
from euchre_agents.network.policy import SAMPLE_ACTION_COUNTER
from euchre_agents.onnx.signature import (
    EXPECTED,
    HISTORY_SHAPES,
    INPUT_SHAPES,
    LOGITS,
    MASK,
    OBSERVATION,
    SUITS_KEY,
    TEMPERATURE_KEY,
    VERSION_KEY,
)
from euchre_env._support.extras import import_extra
from euchre_env._support.files import read_bytes
from euchre_env._support.processes import Process
from euchre_env._support.shell import shell_command
from euchre_env._support.threads import slices
from euchre_env.core.actions import ACTIONS
from euchre_env.core.rng import uniform
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError, one_of
from euchre_env.observation import OBSERVATION_VERSION, Suits, is_relative, rename_actions
from euchre_env.view import Views

MAX_BYTES = 1 << 31  # This is the limit of the ONNX format itself.
_MIN_LOAD_SECONDS = 1
_START_SECONDS = 60  # The trial's process may take this long to import its libraries.
_MAX_LINE_BYTES = 1000
_ADD_METADATA = (
    "import onnx, sys; _, path, key, value = sys.argv; m = onnx.load(path); "
    "m.metadata_props.add(key=key, value=value); onnx.save(m, path)"
)
_NUMPY_TYPES = {"float": "float32", "double": "float64"}  # NumPy has ONNX's other type names.
_INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_MAX_LOGIT = np.finfo(np.float32).max
_SUPPORTED_TYPES = {"bool", "float16", "float32", "float64", *_INTEGER_TYPES}


class OnnxAgent(Agent):
    """Samples from the softmax of the legal logits over a temperature, and is greedy at 0.

    `content` is the bytes of the model's file. Without a `temperature`, it plays at the file's own.
    The `timeout` is None for our own model, because keeping one costs a thread for each answer.
    """

    batch_size = 2048
    thread_safe = True

    def __init__(
        self, content: bytes, name: str, timeout: float | None, temperature: float | None = None
    ) -> None:
        self.name = name
        self.fingerprint = hashlib.sha256(content).hexdigest()
        self._arguments = (content, name, timeout, temperature)
        self._content = content
        self._timeout = timeout
        self._runtime = import_extra("onnxruntime", "onnx", f"the agent {name}")
        self._session = self._start_session()
        self._input_types = self._check_signature()
        self._suits = self._check_metadata()
        self._fixed_rows = self._check_batch_size()
        self.temperature = self._stored_temperature()
        if temperature not in (None, self.temperature):
            self.temperature = checked_temperature(temperature)
            self.name = name_at(name, self.temperature)
            self.fingerprint = sampling_fingerprint(self.fingerprint, self.temperature)

    @classmethod
    def load(
        cls, path: Path, name: str, timeout: float, temperature: float | None = None
    ) -> "OnnxAgent":
        """Open a user's file, once a trial in another process has found it fit to load."""
        content = read_bytes(path, MAX_BYTES)
        _load_on_trial(content, name, max(_MIN_LOAD_SECONDS, FIRST_ANSWER_TIMEOUTS * timeout))
        return cls(content, name, timeout, temperature)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def act(self, views: Views) -> Array:
        require_turn(views)
        if not len(views):
            return np.zeros(0, np.int64)
        if not self.temperature:
            choices = self._legal_logits(views).argmax(1)
            return rename_actions(views.records, is_relative(self._suits), choices)
        # The random number and the order of the actions are those of a network that samples.
        thresholds = uniform(views.records["seed"], SAMPLE_ACTION_COUNTER)  # type: ignore[arg-type]
        cumulative = self.probabilities(views).cumsum(1)
        actions: Array = (cumulative <= np.c_[thresholds]).sum(1)
        return actions

    def probabilities(self, views: Views) -> Array:
        if not self.temperature or not len(views):
            return super().probabilities(views)
        require_turn(views)
        logits = self._legal_logits(views).astype(float)
        weights = np.exp((logits - logits.max(1, keepdims=True)) / self.temperature)
        repeated = views.records.repeat(ACTIONS)
        all_actions = np.tile(np.arange(ACTIONS), len(views))
        columns = rename_actions(repeated, is_relative(self._suits), all_actions)
        by_action = np.take_along_axis(weights, columns.reshape(-1, ACTIONS), 1)
        probabilities: Array = by_action / by_action.sum(1, keepdims=True)
        return probabilities

    def _legal_logits(self, views: Views) -> Array:
        """`[views, ACTIONS]` in the model's suits: finite for legal actions, and otherwise -inf."""
        observations, masks = views.observations(self._suits)
        arrays = {OBSERVATION: observations, MASK: masks}
        if not self._input_types.keys().isdisjoint(HISTORY_SHAPES):
            arrays |= zip(HISTORY_SHAPES, views.history(self._suits), strict=True)
        try:
            logits = self._logits_in_time(arrays, len(views))
        except EuchreError as error:
            raise agent_failure(self.name, f"failed: {error}", views[0]) from None

        # Even a logit of -inf must leave a legal action above the illegal ones.
        # For a single view, these calls are quicker than `clip` and `any`.
        finite_logits = np.minimum(np.maximum(logits, -_MAX_LOGIT), _MAX_LOGIT)
        legal_logits = np.where(masks, finite_logits, -np.inf)
        is_nan = np.isnan(legal_logits)
        if np.count_nonzero(is_nan):
            row = int(is_nan.any(1).argmax())
            raise agent_failure(self.name, "gave a logit that is NaN", views[row])
        return legal_logits

    def _logits_in_time(self, arrays: dict[str, Array], count: int) -> Array:
        """Run the model in a thread, which is left behind if it has no answer at the timeout.

        onnxruntime stops a model only between two operators, and one operator may take hours.
        """
        if self._timeout is None:
            return self._logits(arrays, count, None)
        options = self._runtime.RunOptions()
        logits: Future[Array] = Future()

        def compute() -> None:
            try:
                logits.set_result(self._logits(arrays, count, options))
            except Exception as error:
                logits.set_exception(error)

        threading.Thread(target=compute, daemon=True).start()
        try:
            return logits.result(self._timeout)
        except TimeoutError:
            raise EuchreError(f"no answer in {self._timeout:g} s") from None
        finally:
            options.terminate = True

    def _logits(self, arrays: dict[str, Array], count: int, options: Any) -> Array:
        """`[count, ACTIONS]`. The last batch of a model with a fixed batch size is padded."""
        if self._fixed_rows is None:
            return self._run(arrays, count, options)
        parts = []
        for part in slices(count, self._fixed_rows):
            rows = np.arange(part.start, part.start + self._fixed_rows)
            padded = {name: array.take(rows, 0, mode="clip") for name, array in arrays.items()}
            parts.append(self._run(padded, self._fixed_rows, options))
        return np.concatenate(parts)[:count]

    def _run(self, arrays: dict[str, Array], count: int, options: Any) -> Array:
        inputs = {name: arrays[name].astype(dtype) for name, dtype in self._input_types.items()}
        try:
            (logits,) = self._session.run([LOGITS], inputs, options)
        except Exception as error:  # onnxruntime's errors have no common base class.
            raise EuchreError(str(error)) from None
        if logits.shape != (count, ACTIONS):
            raise EuchreError(f"its {LOGITS} have shape {logits.shape}, not {(count, ACTIONS)}")
        return np.asarray(logits, np.float32)

    def _start_session(self) -> Any:
        from euchre_agents.onnx.trial_load import start_session  # This needs the extra.

        try:
            return start_session(self._content)
        except Exception as error:
            raise EuchreError(
                f"cannot load {self.name} as an ONNX model: {str(error).strip()}\n"
                "Its weights must be in the file itself, as with torch's external_data=False."
            ) from None

    def _check_signature(self) -> dict[str, np.dtype[Any]]:
        """Return the type of each input. An exporter leaves out those that a model never reads."""
        inputs = {node.name: node for node in self._session.get_inputs()}
        outputs = {node.name: node for node in self._session.get_outputs()}
        if OBSERVATION not in inputs or inputs.keys() - INPUT_SHAPES or LOGITS not in outputs:
            found = f"the inputs {list(inputs)} and the outputs {list(outputs)}"
            raise EuchreError(f"{self.name} has {found}. {EXPECTED}")
        for name, node in inputs.items():
            self._check_shape(node, INPUT_SHAPES[name])
        if outputs[LOGITS].shape:  # An exporter may leave an output's shape unknown.
            self._check_shape(outputs[LOGITS], [ACTIONS])
        self._numpy_type(outputs[LOGITS])
        return {name: self._numpy_type(node) for name, node in inputs.items()}

    def _check_batch_size(self) -> int | None:
        """Return the number of rows that the model takes, if any of its inputs has a fixed one."""
        sizes = [node.shape[0] for node in self._session.get_inputs()]
        fixed = {size for size in sizes if isinstance(size, int) and size > 0}
        if len(fixed) > 1:
            raise EuchreError(f"the inputs of {self.name} have different batch sizes: {sizes}")
        return max(fixed, default=None)

    def _check_shape(self, node: Any, expected: list[int]) -> None:
        sizes = zip(node.shape[1:], expected, strict=False)
        has_wrong_size = any(isinstance(size, int) and size != wanted for size, wanted in sizes)
        if len(node.shape) != 1 + len(expected) or has_wrong_size:
            raise EuchreError(f"{self.name} has {node.name} of shape {node.shape}. {EXPECTED}")

    def _numpy_type(self, node: Any) -> np.dtype[Any]:
        name = node.type.removeprefix("tensor(").removesuffix(")")
        name = _NUMPY_TYPES.get(name, name)
        if name not in _SUPPORTED_TYPES:
            raise EuchreError(f"{self.name} has {node.name} of type {node.type}: use float32")
        return np.dtype(name)

    def _stored_temperature(self) -> float:
        value = self._session.get_modelmeta().custom_metadata_map.get(TEMPERATURE_KEY, 0)
        with suppress(ValueError):  # This covers the `EuchreError` for a number out of range too.
            return checked_temperature(float(value))
        raise EuchreError(
            f"{TEMPERATURE_KEY} in the metadata of {self.name} must be a finite number from 0 up, "
            f"not {value[:20]!r}"
        )

    def _check_metadata(self) -> Suits:
        """Return the suit convention that the model was trained with."""
        metadata = self._session.get_modelmeta().custom_metadata_map
        version = metadata.get(VERSION_KEY, str(OBSERVATION_VERSION))
        if version != str(OBSERVATION_VERSION):
            raise EuchreError(
                f"{self.name} reads observation version {version:.20}, "
                f"and this euchre-rl has version {OBSERVATION_VERSION}"
            )
        if SUITS_KEY not in metadata:
            command = shell_command("python", "-c", _ADD_METADATA, os.path.expanduser(self.name))  # noqa: PTH111
            raise EuchreError(
                f"{self.name} does not say which suits it was trained with: its metadata has no "
                f"key {SUITS_KEY!r}. Add the key with the one of these lines that is true:\n"
                f"  {command} {SUITS_KEY} absolute\n  {command} {SUITS_KEY} relative"
            )
        suits = metadata[SUITS_KEY]
        one_of(f"{SUITS_KEY} in the metadata of {self.name}", suits, ("absolute", "relative"))
        return suits  # type: ignore[no-any-return]


def _load_on_trial(content: bytes, name: str, seconds: float) -> None:
    """Refuse a model that is random, or that takes over `seconds` to load."""
    import_extra("onnxruntime", "onnx", f"the agent {name}")
    command = [sys.executable, "-P", str(Path(__file__).with_name("trial_load.py"))]
    process = Process.of_command(command, Path.cwd(), _MAX_LINE_BYTES)
    try:
        process.send(b"%d\n" % len(content))
        process.send(content)
        process.read_line(_START_SECONDS)
        problem = process.read_line(seconds, ", which is the limit for loading").decode().strip()
    except EuchreError as error:
        problem = str(error)
    finally:
        process.stop(0)
    if problem:
        raise EuchreError(f"cannot load {name}: {problem}")
