"""The rule-based bots as agents.

One record describes any of them, so a compiled loop can seat whichever bot it is given.
"""

import hashlib

import numpy as np

from euchre_agents.agent import Agent, legal_masks, one_hot, require_turn
from euchre_agents.bots import heuristic_bidding, heuristic_play, novice
from euchre_agents.bots.parameters import (
    Parameters,
    ParametersRecord,
    club_parameters,
    load_parameters,
    parameters_record,
)
from euchre_env._support.bits import nth, size
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.rng import RANDOM_BITS, random_below
from euchre_env.core.state import BID, DISCARD, PLAY, Array, ViewRecord, record_dtype
from euchre_env.view import Views

# These numbers are part of each bot's fingerprint, so they must not change.
RANDOM, RANDOM_CARDS, NOVICE, HEURISTIC, CLUB = range(1, 6)
BOT_KINDS = {
    "random": RANDOM,
    "random-cards": RANDOM_CARDS,
    "novice": NOVICE,
    "club": CLUB,
    "heuristic": HEURISTIC,
}


class BotRecord:
    """A bot as compiled code sees it."""

    kind: int  # a value of BOT_KINDS
    parameters: ParametersRecord  # zeros for `random` and `novice`, which have none


BOT = record_dtype(BotRecord)


class Bot(Agent):
    """A built-in rule-based bot. If `parameters` are given, they replace its shipped ones."""

    batch_size = 4096
    thread_safe = True

    def __init__(self, name: str, parameters: Parameters | None = None) -> None:
        kind = BOT_KINDS[name]
        self.name = name
        self.record = np.zeros(1, BOT)
        self.record["kind"] = kind
        if kind not in (RANDOM, NOVICE):
            if parameters is None:
                parameters = club_parameters() if kind == CLUB else load_parameters()
            self.record["parameters"] = parameters_record(parameters)
        self.fingerprint = hashlib.sha256(self.record.tobytes()).hexdigest()

    def act(self, views: Views) -> Array:
        require_turn(views)
        return _act(self.record, views.records)

    def probabilities(self, views: Views) -> Array:
        kind = self.record["kind"][0]
        if kind == NOVICE:
            # It reads only the highest bit of the seed, so two seeds cover all that it may do.
            lowest_seed = self._one_hot_with_seed(views, 0)
            highest_seed = self._one_hot_with_seed(views, (1 << RANDOM_BITS) - 1)
            return (lowest_seed + highest_seed) / 2  # type: ignore[no-any-return]
        probabilities = one_hot(self.act(views))
        if kind in (RANDOM, RANDOM_CARDS):
            is_uniform = (kind == RANDOM) | (views.records["phase"] == PLAY)
            masks = legal_masks(views)[is_uniform]
            probabilities[is_uniform] = masks / np.sum(masks, 1, keepdims=True)
        return probabilities

    def _one_hot_with_seed(self, views: Views, seed: int) -> Array:
        view_records = views.records.copy()
        view_records["seed"] = seed
        return one_hot(self.act(Views(view_records)))


@inlined
def bot_action(bot: BotRecord, view: ViewRecord) -> int:
    """The id of the action that `bot` takes in a view of its own turn."""
    if bot.kind == RANDOM or (bot.kind == RANDOM_CARDS and view.phase == PLAY):
        return nth(view.legal, random_below(view.seed, size(view.legal)))
    return _rule_based_action(bot, view)


@inlined
def _rule_based_action(bot: BotRecord, view: ViewRecord) -> int:
    if bot.kind == NOVICE:
        return novice.choose(view)
    is_club = bot.kind == CLUB
    if view.phase == PLAY:
        return heuristic_play.play(view, bot.parameters, is_club)
    if view.phase == BID:
        return heuristic_bidding.bid(view, bot.parameters, is_club)
    if view.phase == DISCARD:
        return heuristic_bidding.discard(view, view.hand, view.trump, bot.parameters)
    return heuristic_bidding.answer_offer_to_go_alone(view, bot.parameters, is_club)


@entry_point
def _act(bots: Array, view_records: ViewArray) -> Array:
    """`[views]` action ids, chosen by the one bot in `bots`."""
    actions = np.empty(len(view_records), np.int64)
    for row, view in enumerate(view_records):
        actions[row] = bot_action(bots[0], view)
    return actions
