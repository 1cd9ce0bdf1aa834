"""The names and shapes by which an ONNX model is a policy."""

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
