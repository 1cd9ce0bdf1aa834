"""A run in progress, as the training loop and the learner both see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from euchre_agents.agent import Agent
from euchre_training.config import TrainConfig
from euchre_training.runs.budget import fraction_spent
from euchre_training.runs.co_players import CoPlayers
from euchre_training.runs.progress import Progress
from euchre_training.runs.ranks import Ranks

# Each use of randomness has its own child of the run's seed.
PLAY_STREAM, LEARN_STREAM, REPORT_STREAM = range(3)


class Opponent(NamedTuple):
    """The opponent of every progress match, which is the first co-player when the run starts."""

    spec: str
    agent: Agent


@dataclass
class Run:
    """One rank's view of a run. New co-players replace `config` and `co_players` between rounds."""

    config: TrainConfig
    progress: Progress
    co_players: CoPlayers
    opponent: Opponent
    input_hashes: Mapping[str, str | None]  # These are of the files as they were when loaded.
    ranks: Ranks
    open_agent: Callable[[str], Agent]  # It opens an agent on every rank, until the run ends.

    @property
    def fraction_done(self) -> float:
        """The fraction of the budget that is spent."""
        progress = self.progress
        return fraction_spent(self.config, progress.hands, progress.seconds, progress.cpu_seconds)

    @property
    def threads(self) -> int:
        """The threads that this rank may use."""
        return self.ranks.threads(self.config.threads)
