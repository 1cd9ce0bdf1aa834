"""The start distribution of self-play: each hand's cards, rules, score and players.

Randomizing the rules and the score lets one network serve every variant and every stage of a game.
"""

import numpy as np

from euchre_agents.network.encoders.ranked import DEFAULT_LONE_MARCH_POINTS, POINTS_NEEDED_CAP
from euchre_agents.pool import sample_member
from euchre_env._support.jit import jitable
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import fold_in, random_below, random_bits, uniform
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS
from euchre_env.core.state import SEATS, TEAMS, Array, RulesRecord, record_dtype
from euchre_env.core.state_arrays import rules_record, start_game
from euchre_training.config import TrainConfig

LEARNER, TEACHER, FIRST_CO_PLAYER = range(3)  # These are the agents' places in the lineup.

_ANY_LONE_MARCH_PROBABILITY = 0.1  # Random rules otherwise pay 4 or 5 for a lone march.

# These counters give independent random numbers: first to one hand, and then to its rules.
_START_COUNTER = -1  # Decisions count from 0 under the same key.
_USE_RANDOM_RULES, _RULES, _USE_RANDOM_SCORE, _SCORE, _SEATING, _CO_PLAYER = range(6)
_STICK, _MAKERS_LOSE, _TAKE_OVER, _DEFEND, _CANADIAN, _LEAD, _ANY_MARCH, _MARCH = range(8)


class StartDistribution:
    """The settings of `TrainConfig` that decide how hands start, as a record for kernels."""

    rules: RulesRecord
    other_rules_share: float
    score_share: float
    guest_partner_share: float
    guest_opponents_share: float


START_DISTRIBUTION = record_dtype(StartDistribution)


def start_distribution(config: TrainConfig) -> Array:
    """Return an array of one START_DISTRIBUTION record."""
    record = np.zeros(1, START_DISTRIBUTION)
    record["rules"] = rules_record(config.rules)
    record["other_rules_share"] = config.other_rules_share
    record["score_share"] = config.score_share
    record["guest_partner_share"] = config.guest_partner_share
    record["guest_opponents_share"] = config.guest_opponents_share
    return record


@jitable
def start_hand(
    row: int,
    states: StateArray,
    seats: Array,
    distributions: Array,
    cumulative_probabilities: Array,
    seed: int,
    first_hand: int,
) -> None:
    """Deal hand `first_hand + row` of `seed` into `states[row]`. This is a kernel.

    `seats`, `[hands, SEATS]`, receives each seat's place in the lineup. A co-player is drawn from
    the pool by `cumulative_probabilities`.
    """
    distribution = distributions[0]
    view = states[row].current
    view.rules = distribution.rules
    start_game(states[row], seed, first_hand + row)
    key = fold_in(states[row].policy_key, _START_COUNTER)

    if uniform(key, _USE_RANDOM_RULES) < distribution.other_rules_share:
        _sample_rules(fold_in(key, _RULES), view.rules)

    if uniform(key, _USE_RANDOM_SCORE) < distribution.score_share:
        target = view.rules.target_score
        for team in range(TEAMS):
            bits = random_bits(fold_in(key, _SCORE), team)
            points_needed = 1 + random_below(bits, min(target, POINTS_NEEDED_CAP))
            view.score[team] = target - points_needed

    # One number decides both seatings, from opposite ends, so that they overlap only if they must.
    seating = uniform(key, _SEATING)
    takes_team = seating < distribution.guest_opponents_share
    takes_seat = seating >= 1 - distribution.guest_partner_share
    co_player = FIRST_CO_PLAYER + sample_member(cumulative_probabilities, uniform(key, _CO_PLAYER))
    for seat in range(SEATS):
        is_co_player = (takes_team and seat % TEAMS == 1) or (takes_seat and seat == 1)
        seats[row, seat] = co_player if is_co_player else LEARNER


@jitable
def _sample_rules(key: int, rules: RulesRecord) -> None:
    # The network sees only the points that are needed, so random scores cover the other targets.
    rules.target_score = POINTS_NEEDED_CAP
    rules.stick_the_dealer = _random_bool(key, _STICK)
    rules.makers_lose = _random_bool(key, _MAKERS_LOSE)
    rules.dealer_may_take_over = _random_bool(key, _TAKE_OVER)
    rules.defend_alone = _random_bool(key, _DEFEND)
    rules.canadian_loner = _random_bool(key, _CANADIAN)
    rules.lead_left_of_loner = _random_bool(key, _LEAD)
    rules.lone_march_points = DEFAULT_LONE_MARCH_POINTS + int(_random_bool(key, _MARCH))
    if uniform(key, _ANY_MARCH) < _ANY_LONE_MARCH_PROBABILITY:
        rules.lone_march_points = 1 + random_below(random_bits(key, _MARCH), MAX_LONE_MARCH_POINTS)


@jitable
def _random_bool(key: int, counter: int) -> bool:
    return random_bits(key, counter) & 1 == 1
