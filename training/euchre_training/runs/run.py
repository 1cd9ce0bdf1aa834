"""A run in progress, as the training loop and the algorithm both see it."""

from dataclasses import dataclass
from typing import NamedTuple

from euchre_training.config import TrainConfig
from euchre_training.runs.budget import fraction_spent
from euchre_training.runs.co_players import CoPlayers
from euchre_training.runs.progress import Progress
from euchre_training.runs.ranks import Ranks

# Each use of randomness has its own child of the run's seed.
PLAY_STREAM, LEARN_STREAM, REPORT_STREAM = range(3)


@dataclass
class Run:
    """One rank's view of a run. `config` and `co_players` may be replaced between rounds."""

    config: TrainConfig
    progress: Progress
    co_players: CoPlayers
    ranks: Ranks

    @property
    def done(self) -> float:
        """The fraction of the budget that is spent."""
        return fraction_spent(self.config, self.progress.hands, self.progress.seconds)

    @property
    def threads(self) -> int:
        """The threads that this rank may use."""
        return self.ranks.threads(self.config.threads)


class RoundResult(NamedTuple):
    """What an algorithm did in one round."""

    hands: int  # This is the sum over all ranks, as `decisions` is.
    decisions: int
    metrics: dict[str, float]  # A report holds the mean of each over its rounds.
