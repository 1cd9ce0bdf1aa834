"""The settings that a run leaves open, chosen to suit its length, its device and its start."""

from dataclasses import replace
from typing import Any

from euchre_agents.network.architecture import SCORER
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_env._support.bits import highest
from euchre_env.errors import EuchreError
from euchre_training.config import DEFAULT_MINUTES, TrainConfig

_HANDS_A_CORE_MINUTE, _HANDS_A_GPU_MINUTE = 250_000, 25_000_000  # roughly

# From so many hands on, a network of this width and depth repays what it costs.
_SIZES = ((0, 128, 2), (8_000_000, 192, 3), (80_000_000, 320, 3))
_BY_DEVICE: dict[str, dict[str, Any]] = {
    "cpu": {"batch_size": 2048, "memory": 200_000, "init_hands": 3_000_000},
    "cuda": {"batch_size": 16_384, "memory": 6_000_000, "init_hands": 6_000_000},
}
_HANDS_A_ROUND_PER_BATCH_ROW = {"cpu": 2, "cuda": 32}
_LEAST_BATCH, _HANDS_PER_BATCH_ROW = 128, 500  # a short run needs small batches, for enough steps
_LEARNING_RATE = 0.003
_FINE_TUNING_RATE, _FINE_TUNING_HANDS = 0.0003, 2_000_000


def completed(config: TrainConfig, start: StoredNetwork | None, cores: int) -> TrainConfig:
    """`config` with a value for every setting. `start` is the network that `init` names, if any."""
    hands = expected_hands(config, cores)
    chosen = _from(start, config) if start else _from_scratch(hands)
    chosen |= _BY_DEVICE[config.device]
    if not start:
        affordable = max(_LEAST_BATCH, hands // _HANDS_PER_BATCH_ROW)
        chosen["batch_size"] = min(chosen["batch_size"], 1 << highest(affordable))
    batch_size = config.batch_size or chosen["batch_size"]
    chosen["hands_per_round"] = batch_size * _HANDS_A_ROUND_PER_BATCH_ROW[config.device]
    if start or config.init.strip().lower() == "none":
        config = replace(config, init_share=0)
    left_open = {name: value for name, value in chosen.items() if getattr(config, name) is None}
    return replace(config, **left_open)


def expected_hands(config: TrainConfig, cores: int) -> int:
    rate = _HANDS_A_GPU_MINUTE if config.device == "cuda" else _HANDS_A_CORE_MINUTE * cores
    return config.hands or round(rate * (config.minutes or DEFAULT_MINUTES))


def _from_scratch(hands: int) -> dict[str, Any]:
    _, width, depth = max(size for size in _SIZES if size[0] <= hands)
    return {
        "network": SCORER,
        "inputs": "ranked",
        "width": width,
        "depth": depth,
        "candidates": True,
        "learning_rate": _LEARNING_RATE,
    }


def _from(start: StoredNetwork, config: TrainConfig) -> dict[str, Any]:
    """The longer a network has trained, the smaller the steps that do not undo it."""
    architecture = vars(start.architecture)
    for name, value in architecture.items():
        if name != "candidates" and getattr(config, name) not in (None, value):
            raise EuchreError(
                f"{name} cannot be {getattr(config, name)!r}: init {config.init} brings its own, "
                f"{value!r}. Leave one of the two settings out"
            )
    gentleness = min(1.0, (_FINE_TUNING_HANDS / max(start.hands, 1)) ** 0.5)
    return architecture | {"learning_rate": _FINE_TUNING_RATE * gentleness}
