"""Training by self-play, sweeps, datasets, best responses, and tuning the heuristic."""

from typing import TYPE_CHECKING

from euchre_agents.match_equity import THEM, US
from euchre_env._support.lazy import on_demand
from euchre_training.tuning import Tuning, tune

if TYPE_CHECKING:
    from euchre_training.algorithm import Algorithm
    from euchre_training.best_response import Exploitability, exploit
    from euchre_training.config import TrainConfig
    from euchre_training.datasets.reading import Decisions, open_dataset
    from euchre_training.datasets.writing import DatasetInfo, write_dataset
    from euchre_training.learning.learner import Learner
    from euchre_training.learning.replay import ReplayBuffer, ReservoirBuffer
    from euchre_training.runs.progress import Progress
    from euchre_training.selfplay.rewards import Outcome
    from euchre_training.selfplay.self_play import SelfPlay
    from euchre_training.selfplay.trajectories import Trajectories
    from euchre_training.sweeps.results import CurvePoint, Sweep, Variant
    from euchre_training.sweeps.sweep import sweep
    from euchre_training.trainer import TrainResult, resume, train

__all__ = [
    "THEM",
    "US",
    "Algorithm",
    "CurvePoint",
    "DatasetInfo",
    "Decisions",
    "Exploitability",
    "Learner",
    "Outcome",
    "Progress",
    "ReplayBuffer",
    "ReservoirBuffer",
    "SelfPlay",
    "Sweep",
    "TrainConfig",
    "TrainResult",
    "Trajectories",
    "Tuning",
    "Variant",
    "exploit",
    "open_dataset",
    "resume",
    "sweep",
    "train",
    "tune",
    "write_dataset",
]

# A name is looked for in this order, so the modules that need no torch come first.
_MODULES = (
    "datasets.writing",
    "sweeps.results",
    "sweeps.sweep",
    "datasets.reading",
    "trainer",
    "learning.replay",
    "selfplay.self_play",
    "selfplay.rewards",
    "best_response",
)
if not TYPE_CHECKING:
    __getattr__ = on_demand(__all__, *(f"{__name__}.{name}" for name in _MODULES))
