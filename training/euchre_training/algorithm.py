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
    each, and `learn` gets all the results. The next round is collected meanwhile, on other threads
    and with a frozen copy of the network, so the policy that collects lags by one round.

    Calls of `collect` run at the same time as each other and as `learn`. So `collect` must change
    no shared state, and must read nothing that `learn` changes, such as an added network or module,
    or `learner.generator`. Before training starts or resumes, the trainer also tries it on a few
    hands, and discards the result.

    A subclass lists its own settings in a dataclass called `Settings`, and finds their values in
    `self.settings`. They are set like the trainer's, and are stored with the run. Pydantic checks
    and converts them, so a field can have bounds, as in `Annotated[float, Field(ge=0)]`. Its
    `__init__` must pass both arguments to this one.
    """

    @dataclass
    class Settings:
        """An algorithm has no settings of its own unless it replaces this class."""

    # If not, `--device cuda` is refused. `rollouts` shows the calls that also run on a GPU.
    runs_on_cuda: ClassVar[bool] = False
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

        Any that it leaves out are as for `rollouts`. They are rescaled: a short run gets a smaller
        `batch_size` and `hands_per_round`, and fine-tuning a lower `learning_rate`. A value that
        the user gives is taken as it is.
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

        They may be nested. The learner saves its networks, its modules and the optimizer itself.
        Only rank 0's state is saved.
        """
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:  # noqa: B027 - Most have no state.
        """Take back what `state_dict` returned. Every rank gets it when the run resumes.

        As in JSON, tuples have become lists, and keys text. Tensors are on the run's device.
        """
