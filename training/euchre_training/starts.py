"""The hands that a round of training starts from: their cards, rules, scores and players."""

import numpy as np

from euchre_agents.network.features import FAR_FROM_WINNING
from euchre_agents.network.playout import NETWORK
from euchre_env.batch import BatchEnv
from euchre_env.rules import MAX_LONE_MARCH_POINTS
from euchre_env.state import RULES, SEATS, TEAMS, Array
from euchre_training.config import TrainConfig

GUEST, TEACHER = NETWORK + 1, NETWORK + 2  # places in the lineup

_USUAL_LONE_MARCHES = (4, 5)
_ODD_LONE_MARCH_SHARE = 0.1


def starting_tables(config: TrainConfig, hands: int, seed: int) -> tuple[Array, Array]:
    """STATE records `[hands]`, and who sits where `[hands, SEATS]`."""
    env = BatchEnv(hands, config.rules, episode="hand")
    env.reset(seed)
    views, random = env.states["current"], np.random.default_rng(seed)

    varied = random.random(hands) < config.other_rules_share
    views["rules"][varied] = _random_rules(random, int(varied.sum()))
    target = views["rules"]["target_score"][:, None]
    needed = random.integers(1, np.minimum(target, FAR_FROM_WINNING), (hands, TEAMS), endpoint=True)
    views["score"] = (target - needed) * (random.random((hands, 1)) < config.score_share)

    seats, draw = np.full((hands, SEATS), NETWORK, np.int8), random.random(hands)
    seats[draw < config.guest_opponents_share, 1::TEAMS] = GUEST
    seats[draw >= 1 - config.guest_partner_share, 1] = GUEST
    return env.states, seats


def _random_rules(random: np.random.Generator, count: int) -> Array:
    rules = np.zeros(count, RULES)
    for name in RULES.names or ():
        rules[name] = random.integers(2, size=count)
    rules["target_score"] = FAR_FROM_WINNING  # other targets are other scores
    rules["lone_march_points"] = np.where(
        random.random(count) < _ODD_LONE_MARCH_SHARE,
        random.integers(1, MAX_LONE_MARCH_POINTS, count, endpoint=True),
        random.choice(_USUAL_LONE_MARCHES, count),
    )
    return rules
