"""The hands that self-play starts from: their cards, rules, scores and players."""

import numpy as np

from euchre_agents.network.encoders.ranked import FAR_FROM_WINNING, USUAL_LONE_MARCH
from euchre_agents.pool import sample_member
from euchre_env._support.jit import jitable
from euchre_env.core.rng import fold_in, random_below, random_bits, uniform
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS
from euchre_env.core.state import SEATS, TEAMS, Array, RulesRecord, record_dtype
from euchre_env.core.state_arrays import rules_record, start_game
from euchre_training.config import TrainConfig

LEARNER, TEACHER, FIRST_GUEST = range(3)  # places in the lineup

_ODD_LONE_MARCH_SHARE = 0.1
_SETTING = -1  # a counter that no decision uses
_OTHER_RULES, _RULES, _OTHER_SCORE, _SCORE, _COMPANY, _GUEST = range(6)  # the draws of one hand
_STICK, _MAKERS_LOSE, _TAKE_OVER, _DEFEND, _CANADIAN, _LEAD, _ODD_MARCH, _MARCH = range(8)


class Mix:
    """The settings of `TrainConfig` that decide how hands start."""

    rules: RulesRecord
    other_rules_share: float
    score_share: float
    guest_partner_share: float
    guest_opponents_share: float


MIX = record_dtype(Mix)


def mix_record(config: TrainConfig) -> Array:
    mix = np.zeros(1, MIX)
    for name in MIX.names or ():
        mix[name] = rules_record(config.rules) if name == "rules" else getattr(config, name)
    return mix


@jitable
def start_hand(
    row: int, states: Array, seats: Array, mixes: Array, guest_shares: Array, seed: int, first: int
) -> None:
    """A kernel that deals hand `first + row` of `seed`, and says who sits where."""
    mix, view = mixes[0], states[row].current
    view.rules = mix.rules
    start_game(states[row], seed, first + row)
    key = fold_in(states[row].policy_key, _SETTING)
    if uniform(key, _OTHER_RULES) < mix.other_rules_share:
        _draw_rules(fold_in(key, _RULES), view.rules)
    if uniform(key, _OTHER_SCORE) < mix.score_share:
        target = view.rules.target_score
        for team in range(TEAMS):
            draw = random_bits(fold_in(key, _SCORE), team)
            view.score[team] = target - 1 - random_below(draw, min(target, FAR_FROM_WINNING))
    company = uniform(key, _COMPANY)
    guest = FIRST_GUEST + sample_member(guest_shares, uniform(key, _GUEST))
    for seat in range(SEATS):
        opposes = seat % TEAMS == 1 and company < mix.guest_opponents_share
        partners = seat == 1 and company >= 1 - mix.guest_partner_share
        seats[row, seat] = guest if opposes or partners else LEARNER


@jitable
def _draw_rules(key: int, rules: RulesRecord) -> None:
    rules.target_score = FAR_FROM_WINNING  # other targets are other scores
    rules.stick_the_dealer = _heads(key, _STICK)
    rules.makers_lose = _heads(key, _MAKERS_LOSE)
    rules.dealer_may_take_over = _heads(key, _TAKE_OVER)
    rules.defend_alone = _heads(key, _DEFEND)
    rules.canadian_loner = _heads(key, _CANADIAN)
    rules.lead_left_of_loner = _heads(key, _LEAD)
    rules.lone_march_points = USUAL_LONE_MARCH + int(_heads(key, _MARCH))
    if uniform(key, _ODD_MARCH) < _ODD_LONE_MARCH_SHARE:
        rules.lone_march_points = 1 + random_below(random_bits(key, _MARCH), MAX_LONE_MARCH_POINTS)


@jitable
def _heads(key: int, counter: int) -> bool:
    return random_bits(key, counter) & 1 == 1
