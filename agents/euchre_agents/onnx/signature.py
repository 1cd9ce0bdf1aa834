"""The names and shapes by which an ONNX model is a policy.

- The input `observation`, `[batch, 446]`, is the environments' observation.
- The input `action_mask`, `[batch, 33]`, is 1 for each legal action. A model may leave it out, as
  the logits are masked anyway.
- The optional inputs `history_seat`, `history_phase` and `history_action`, each `[batch, 30]`, and
  `history_length`, `[batch]`, are the fields of `History`.
- The output `logits`, `[batch, 33]`, has a number for each action. Other outputs are ignored.
- The metadata key `suits` must be `absolute` or `relative`, as in the model's training. Without it,
  the error shows the command that adds it.
- With the metadata key `play_temperature`, `PATH.onnx` samples at that, and `@0` is greedy.

An input may be boolean, an integer, float16, float32 or float64. A model with a fixed batch size
for any of its inputs works, but more slowly. Such an agent only chooses actions: it has no value
estimates, and cannot be fine-tuned or searched with.
"""

from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import MAX_MOVES
from euchre_env.observation import OBSERVATION_SIZE

OBSERVATION = "observation"
MASK = "action_mask"
LOGITS = "logits"

# Each shape leaves out the first axis, which is the batch.
HISTORY_SHAPES: dict[str, list[int]] = {
    "history_seat": [MAX_MOVES],
    "history_phase": [MAX_MOVES],
    "history_action": [MAX_MOVES],
    "history_length": [],
}
INPUT_SHAPES = {OBSERVATION: [OBSERVATION_SIZE], MASK: [ACTIONS]} | HISTORY_SHAPES

# These are the keys of the model's metadata.
SUITS_KEY = "suits"
VERSION_KEY = "observation_version"
TEMPERATURE_KEY = "play_temperature"

EXPECTED = (
    f"A policy has the inputs {OBSERVATION} [batch, {OBSERVATION_SIZE}] and {MASK} "
    f"[batch, {ACTIONS}], and the output {LOGITS} [batch, {ACTIONS}]. It may also take "
    f"history_seat, history_phase and history_action [batch, {MAX_MOVES}], "
    "and history_length [batch]"
)
