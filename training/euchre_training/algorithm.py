"""The interface between the trainer and a learning algorithm. docs/algorithms.md is its guide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from euchre_training.config import TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.selfplay.self_play import SelfPlay


class Algorithm(ABC):
    """How experience is collected, and how it is learned from. The trainer does the rest.

    A run is a series of rounds. Each round's hands are cut into chunks, `collect` is called on
    each, and `learn` gets all the results. The next round is collected meanwhile, on other threads,
    so `collect` must read nothing that `learn` changes. Calls of `collect` also run concurrently
    with each other.

    A subclass lists its own settings in a dataclass called `Settings`. Those given to the run are
    checked against it, and are in `self.settings`.
    """

    @dataclass
    class Settings:
        """An algorithm has no settings of its own unless it replaces this class."""

    runs_on_cuda: ClassVar[bool] = False  # If not, `--device cuda` is refused.
    collects_with_ema: ClassVar[bool] = False  # `collect` gets the EMA, not the latest weights.
    # If true, it trains a card's `points` (its Q-value) separately from its score.
    trains_points: ClassVar[bool] = False
    # The hands in a chunk on the CPU. Smaller chunks use more cores, but each call has an overhead.
    chunk_hands: ClassVar[int] = 1024

    def __init__(self, learner: Learner, settings: Any) -> None:
        self.learner = learner
        self.settings = settings

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        """Return this algorithm's values for settings that are `auto`, such as `learning_rate`.

        They are rescaled: a short run gets a smaller `batch_size` and `hands_per_round`, and
        fine-tuning a lower `learning_rate`. A value that the user gives is taken as it is.
        """
        return {}

    @abstractmethod
    def collect(self, self_play: SelfPlay) -> Any:
        """Play one chunk of hands, and return any experience from them."""

    @abstractmethod
    def learn(self, chunks: list[Any]) -> None:
        """Take gradient steps with `self.learner`, given what `collect` returned in one round."""

    def state_dict(self) -> dict[str, Any]:
        """Return what to save with the run, such as counters and buffers: tensors and JSON values.

        The learner saves its networks and modules itself. Only rank 0's state is saved.
        """
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:  # noqa: B027 - Most have no state.
        """Take back what `state_dict` returned. Every rank gets it when the run resumes."""
