"""Self-play training, best responses, and tuning the heuristic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_training.best_response import exploit
    from euchre_training.config import TrainConfig
    from euchre_training.rewards import Outcome
    from euchre_training.trainer import TrainResult, resume, train
    from euchre_training.tuning import tune

__all__ = ["Outcome", "TrainConfig", "TrainResult", "exploit", "resume", "train", "tune"]

_MODULES = ("tuning", "config", "rewards", "trainer", "best_response")


def __getattr__(name: str) -> Any:
    """Imports on demand, since tuning has no use for torch."""
    for module in _MODULES if name in __all__ else ():
        if hasattr(found := import_module(f"{__name__}.{module}"), name):
            return getattr(found, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
