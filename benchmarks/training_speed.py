"""How fast training runs on one core and on two, and how much of a round cannot use more."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from unittest.mock import patch

from benchmarks.interfaces import decision_rates
from benchmarks.rows import Rows
from benchmarks.timing import abbreviate
from euchre_agents import make
from euchre_agents.devices.tensors import torch_threads
from euchre_training import SelfPlay, TrainConfig, train
from euchre_training.algorithms import ppo, rollouts
from tests.helpers import EUCHRE

ROUND_HANDS = 4096
SAMPLES_A_SECOND = 200
# These are the sizes of a run of five minutes.
SIZES = {"batch_size": 2048, "hands_per_round": ROUND_HANDS, "report_hands": 2}

seconds_spent: Counter[str] = Counter()


def one_minute() -> Rows:
    """Train for a minute on one core and on two, and time the network that results."""
    with TemporaryDirectory() as folder:
        on_two = train(f"{folder}/two", TrainConfig(minutes=1, threads=2))
        # One core would choose a smaller batch, which is slower and would flatter the ratio.
        config = TrainConfig(minutes=1, threads=1, batch_size=on_two.config.batch_size)
        on_one = train(f"{folder}/one", config)
        agent = make(on_two.folder)
    one_core = on_one.progress.hands
    two_cores = on_two.progress.hands
    single_rate, batched_rate = decision_rates(agent, 2048)
    yield "measurement", "result"
    yield "hands in a minute of `euchre train`, on one core", abbreviate(one_core)
    yield "the same on two cores", f"{abbreviate(two_cores)}, or {two_cores / one_core:.2f} times"
    yield "its network's decisions a second, one at a time", abbreviate(single_rate)
    yield "the same in batches", abbreviate(batched_rate)
    yield "decisions that PPO collects a second, on one core", abbreviate(ppo_collection_rate())


class PpoWithoutLearning(ppo.Ppo):
    def learn(self, chunks: list[ppo.Experience]) -> None:
        """Learn nothing, so that a run's time all goes to collecting."""


def ppo_collection_rate() -> float:
    with TemporaryDirectory() as folder:
        start = train(f"{folder}/start", TrainConfig(algorithm="ppo", hands=50_000))
        algorithm = f"{__name__}:PpoWithoutLearning"
        config = TrainConfig(algorithm=algorithm, init=str(start.folder), minutes=0.1, threads=1)
        progress = train(f"{folder}/timed", config).progress
    return progress.decisions / progress.seconds


class TimedRollouts(rollouts.Rollouts):
    def collect(self, self_play: SelfPlay) -> rollouts.Experience:
        start = perf_counter()
        experience = super().collect(self_play)
        seconds_spent["collecting"] += perf_counter() - start
        return experience

    def learn(self, chunks: list[rollouts.Experience]) -> None:
        start = perf_counter()
        super().learn(chunks)
        seconds_spent["learning"] += perf_counter() - start


@dataclass(frozen=True)
class Round:
    """The seconds of a mean round. All but the last two are on one core."""

    total: float
    collecting: float
    learning: float
    holding_gil: float
    learning_on_two_threads: float
    total_on_two_cores: float

    @property
    def between(self) -> float:
        """Nothing runs in parallel with the work between two rounds."""
        return self.total - self.collecting - self.learning

    def predicted_speedup(self, cores: int) -> float:
        """Learning follows Amdahl's law on half of the cores, and collecting fills the rest."""
        parallel_learning = 2 * (self.learning - self.learning_on_two_threads)
        learning = self.learning - parallel_learning * (1 - 2 / cores)
        shared_evenly = (self.collecting + self.learning) / cores
        return self.total / (self.between + max(learning, shared_evenly, self.holding_gil))


def round_shares() -> Rows:
    with TemporaryDirectory() as folder:
        warm_start = SIZES | {"hands": 40 * ROUND_HANDS, "init_share": 0.99}
        start = train(folder, TrainConfig(**warm_start)).folder
        later = SIZES | {"hands": 14 * ROUND_HANDS, "init": str(start)}
        rounds = [measure_round(warm_start), measure_round(later)]
    cells = {
        "milliseconds on one core": lambda each: f"{1000 * each.total:.0f}",
        "learning": lambda each: f"{each.learning / each.total:.0%}",
        "between collecting and learning": lambda each: f"{each.between / each.total:.1%}",
        "holding the GIL": lambda each: f"{each.holding_gil / each.total:.1%}",
        "learning's speed-up on two threads": lambda each: (
            f"{each.learning / each.learning_on_two_threads:.2f}"
        ),
        "speed-up on 2 cores, measured": lambda each: f"{each.total / each.total_on_two_cores:.2f}",
        "speed-up on 8 cores, predicted": lambda each: f"{each.predicted_speedup(8):.1f}",
        "speed-up on 16 cores, predicted": lambda each: f"{each.predicted_speedup(16):.1f}",
    }
    yield f"a round of {ROUND_HANDS:,} hands", "in the warm start", "after it"
    for label, cell in cells.items():
        yield label, *map(cell, rounds)


def measure_round(settings: dict[str, Any]) -> Round:
    one_core = mean_round(settings, threads=1)
    # The trainer gives learning two threads only on four cores, where it overlaps with collecting.
    with patch("euchre_training.trainer.torch_threads", lambda _: torch_threads(2)):
        learning_on_two_threads = mean_round(settings, threads=1)["learning"]
    return Round(
        total=one_core["total"],
        collecting=one_core["collecting"],
        learning=one_core["learning"],
        holding_gil=gil_share(settings) * one_core["total"],
        learning_on_two_threads=learning_on_two_threads,
        total_on_two_cores=mean_round(settings, threads=2)["total"],
    )


def mean_round(settings: dict[str, Any], threads: int) -> dict[str, float]:
    """Leave out the first round, which collects twice, and the last, which collects nothing."""
    marks = []
    config = TrainConfig(algorithm=f"{__name__}:TimedRollouts", threads=threads, **settings)
    with TemporaryDirectory() as folder:
        train(folder, config, lambda *_: marks.append({"total": perf_counter(), **seconds_spent}))
    first, *_, last = marks[:-1]
    return {name: (last[name] - first[name]) / (len(marks) - 2) for name in last}


def gil_share(settings: dict[str, Any]) -> float:
    """Sample a run on one core with py-spy, which counts only the moments when the GIL is held."""
    options = [f"--set={name}={value}" for name, value in settings.items()]
    with TemporaryDirectory() as folder:
        samples = Path(folder, "samples.txt")
        run = Path(folder, "run")
        profiler = [Path(sys.executable).with_name("py-spy"), "record", "--gil", "--nonblocking"]
        profiler += ["--format=raw", f"--rate={SAMPLES_A_SECOND}", f"--output={samples}"]
        training = [*EUCHRE, "train", f"--out={run}", "--threads=1", *options]
        # py-spy may exit with an error when its child ends. A failed run leaves no report to read.
        subprocess.run([*profiler, "--", *training], capture_output=True, check=False)
        stacks = [line.rpartition(" ") for line in samples.read_text().splitlines()]
        last_report = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    in_rounds = sum(int(count) for stack, _, count in stacks if "_train_round" in stack)
    return in_rounds / SAMPLES_A_SECOND / last_report["seconds"]
