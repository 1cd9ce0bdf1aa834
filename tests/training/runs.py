"""Reading the logs of a run, the options of a tiny one, and the parts of one without a folder."""

import json

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from euchre_agents import make
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.specs import weights_path
from euchre_training import Learner, Progress, SelfPlay, TrainConfig
from euchre_training.algorithm_settings import load_algorithm
from euchre_training.defaults import fill_auto_settings
from euchre_training.runs.co_players import CoPlayers
from euchre_training.runs.ranks import ONE_RANK
from euchre_training.runs.run import Opponent, Run
from euchre_training.selfplay.rewards import load_reward
from euchre_training.trainer import _make_model
from tests.helpers import ROOT, TINY

DMC = f"{ROOT}/examples/dmc.py:DeepMonteCarlo"
ALGORITHMS = ["rollouts", "ppo", "clone", DMC]
_SETTINGS = TINY | {"report_seconds": 0.001}  # It reports and saves after every round.
TINY_OPTIONS = [f"--set={name}={value}" for name, value in _SETTINGS.items()]


PLAIN_HANDS = {
    "score_share": 0,
    "other_rules_share": 0,
    "guest_partner_share": 0,
    "guest_opponents_share": 0,
}


def tiny(**settings):
    return TrainConfig.of(TINY | {"hands": 256} | settings)


def set_up(hands, teacher=None, pool=("heuristic",), **settings):
    """Return an algorithm, and the first `hands` of seed 0 for it to collect."""
    config = TrainConfig(**settings)
    algorithm = load_algorithm(config.algorithm)
    init_path = weights_path(config.init)
    init_network = StoredNetwork(init_path) if init_path else None
    config = fill_auto_settings(config, algorithm, init_network, cores=1)
    model = _make_model(config, algorithm, init_network)
    probabilities = np.linspace(0, 1, len(pool) + 1)[1:]
    co_players = CoPlayers(teacher or make("heuristic"), list(map(make, pool)), probabilities)
    opponent = Opponent(pool[0], co_players.pool[0])
    learner = Learner(Run(config, Progress(), co_players, opponent, {}, ONE_RANK, make), model)
    reward = load_reward(config.reward)
    self_play = SelfPlay(config, model, co_players, reward, seed=0, warm_start=teacher is not None)
    return algorithm(learner, config.settings_for(algorithm)), self_play.for_chunk(slice(0, hands))


def reports(folder):
    path = folder / "metrics.jsonl"
    if not path.exists():
        return []
    *whole_lines, _ = path.read_text().split("\n")  # A run may be writing the last one.
    return [json.loads(line) for line in whole_lines]


def tensorboard_steps(folder):
    events = EventAccumulator(str(folder), {"scalars": 0}).Reload().Scalars("rounds")
    return [event.step for event in events]


def assert_no_gap_or_repeat(folder):
    next_round = 1
    for report in reports(folder):
        assert report["first_round"] == next_round
        next_round = report["rounds"] + 1
    assert tensorboard_steps(folder) == [report["hands"] for report in reports(folder)]
