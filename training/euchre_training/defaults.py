"""The values of the `auto` settings, chosen by a run's algorithm, length, device and so on.

`TrainResult.config` and `--json` show the values that a run chose. Each algorithm has its own
`init_share`, `learning_rate`, `batch_size` and `hands_per_round`. For a new network:

- `network` is `scorer`, and `inputs` is `ranked`.
- `width` and `depth` are 128 and 2 for a budget below 8 million hands, 192 and 3 below 80 million,
  and otherwise 320 and 3. A minute on one core counts as 900,000 hands in the warm start, and as
  200,000 after it. More cores count for less than their number, most of all in the warm start.
- `batch_size` is no larger than the largest power of two within 1/500 of the budget in hands. That
  bound is at least 128.
- `init_hands` is 3 million, and the `memory` of `rollouts` is 200,000.

With a trained network as `init`:

- `network`, `inputs`, `width` and `depth` are that network's, and asking for others is an error. It
  gives only its weights, so `init=NETWORK@T` is refused. There is no warm start.
- `learning_rate` is a tenth of the algorithm's. If the network has trained on `h` hands, and that
  is over 2 million, the rate is also multiplied by `sqrt(2,000,000 / h)`.

In both cases, `hands_per_round` changes in proportion to `batch_size`. `candidates` is true, or as
in the `init` network, but false with your own reward.

With `device="cuda"`, a round has up to 524,288 hands and a step up to 16,384 decisions.
`memory` and `init_hands` are 6 million, and a minute is guessed to be 25 million hands.
"""

import math
from typing import Any, NamedTuple

from euchre_agents.network.architecture import SCORER
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.specs import printable_spec
from euchre_env.errors import EuchreError
from euchre_training.algorithm import Algorithm
from euchre_training.algorithm_settings import plain_values
from euchre_training.config import DEFAULT_MINUTES, NO_INIT, TrainConfig
from euchre_training.selfplay.rewards import BUILT_IN_REWARDS

DEFAULT_INIT_SHARE = 0.4


class _Speed(NamedTuple):
    """A rough speed of the default algorithm and network, from docs/results.md#training-speed."""

    hands_per_core_minute: int
    serial_fraction: float  # This is the parameter of Amdahl's law that fits the speed-ups.

    def hands_per_minute(self, cores: int, ranks: int) -> float:
        speedup = 1 / (self.serial_fraction + (1 - self.serial_fraction) / cores)
        return self.hands_per_core_minute * speedup * ranks


_WARM_START_SPEED = _Speed(900_000, 0.25)
_SELF_PLAY_SPEED = _Speed(200_000, 0.03)
_HANDS_PER_GPU_MINUTE = 25_000_000

# From each number of hands on, a network of this width and depth repays what it costs.
_SIZE_FROM_HANDS = {0: (128, 2), 8_000_000: (192, 3), 80_000_000: (320, 3)}

_DEFAULTS: dict[str, Any] = {
    "init_share": DEFAULT_INIT_SHARE,
    "learning_rate": 0.003,
    "play_temperature": 0,
}
_BY_DEVICE: dict[str, dict[str, Any]] = {
    "cpu": {"batch_size": 2048, "hands_per_round": 4096, "init_hands": 3_000_000},
    "cuda": {"batch_size": 16_384, "hands_per_round": 524_288, "init_hands": 6_000_000},
}
_MIN_RUN_TO_BATCH_RATIO = 500  # A short run needs small batches to take enough steps.
_MIN_BATCH_SIZE = 128

_FINE_TUNING_DIVISOR = 10  # Fine-tuning divides the learning rate by this.
_FINE_TUNING_HANDS = 2_000_000  # A network that has trained for longer gets a lower rate still.


def fill_auto_settings(
    config: TrainConfig,
    algorithm: type[Algorithm],
    init_network: StoredNetwork | None,
    cores: int,
    ranks: int = 1,
) -> TrainConfig:
    """Return `config` with a value for every setting. `init_network` is what `init` names, if any.

    Each of the `ranks` has so many `cores`. The algorithm's defaults replace the trainer's, but a
    short run of a new network still gets a smaller batch, and fine-tuning a lower learning rate.
    """
    defaults = _DEFAULTS | _BY_DEVICE[config.device] | algorithm.defaults(config)
    round_to_batch_ratio = defaults["hands_per_round"] / defaults["batch_size"]
    if init_network:
        defaults |= _fine_tuning_defaults(config, init_network, defaults["learning_rate"])
    else:
        hands = config.hands or _hands_in_minutes(config, defaults, cores, ranks)
        defaults = _new_network_defaults(hands) | defaults
        defaults["batch_size"] = min(defaults["batch_size"], _largest_batch_size(hands))
    if config.reward not in BUILT_IN_REWARDS:
        defaults["candidates"] = False  # Action pruning assumes that the aim is to win.
    batch_size = config.batch_size or defaults["batch_size"]
    defaults["hands_per_round"] = math.ceil(batch_size * round_to_batch_ratio)

    settings = config.without_algorithm_defaults() | plain_values(config.settings_for(algorithm))
    for name, value in defaults.items():
        if settings.get(name) is None:
            settings[name] = value
    if init_network or config.init == NO_INIT:
        settings["init_share"] = 0  # There is no teacher.
    return TrainConfig.of(settings)


def _hands_in_minutes(config: TrainConfig, defaults: dict[str, Any], cores: int, ranks: int) -> int:
    """Estimate the hands that a new network plays in the run's minutes."""
    minutes = config.minutes or DEFAULT_MINUTES
    if config.device == "cuda":
        return round(_HANDS_PER_GPU_MINUTE * minutes)
    if config.clock == "cpu":
        cores = ranks = 1
    init_share = defaults["init_share"] if config.init_share is None else config.init_share
    init_hands = defaults["init_hands"] if config.init_hands is None else config.init_hands
    if config.init == NO_INIT:
        init_share = 0
    warm_rate = _WARM_START_SPEED.hands_per_minute(cores, ranks)
    later_rate = _SELF_PLAY_SPEED.hands_per_minute(cores, ranks)
    warm_minutes = min(init_share * minutes, init_hands / warm_rate)
    return round(warm_rate * warm_minutes + later_rate * (minutes - warm_minutes))


def _largest_batch_size(hands: int) -> int:
    """Return the largest power of two that leaves a run of `hands` enough steps."""
    limit = max(_MIN_BATCH_SIZE, hands // _MIN_RUN_TO_BATCH_RATIO)
    return 1 << (limit.bit_length() - 1)


def _new_network_defaults(hands: int) -> dict[str, Any]:
    threshold = max(least for least in _SIZE_FROM_HANDS if least <= hands)
    width, depth = _SIZE_FROM_HANDS[threshold]
    return {
        "network": SCORER,
        "inputs": "ranked",
        "width": width,
        "depth": depth,
        "candidates": True,
    }


def _fine_tuning_defaults(
    config: TrainConfig, init_network: StoredNetwork, learning_rate: float
) -> dict[str, Any]:
    """Keep the network's architecture, and choose steps that are too small to undo its training."""
    names = ("network", "inputs", "width", "depth", "candidates")
    architecture = {name: getattr(init_network.architecture, name) for name in names}
    for name, value in architecture.items():
        if name != "candidates" and getattr(config, name) not in (None, value):
            raise EuchreError(
                f"{name} cannot be {getattr(config, name)!r}: init {printable_spec(config.init)} "
                f"brings its own, {value!r}. Leave one of the two settings out"
            )
    inverse_sqrt_decay = min(1.0, (_FINE_TUNING_HANDS / max(init_network.hands, 1)) ** 0.5)
    return architecture | {
        "learning_rate": learning_rate / _FINE_TUNING_DIVISOR * inverse_sqrt_decay
    }
