"""One record for any rule bot, so that a compiled loop can seat whichever it is given."""

import hashlib

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.bots import club_bidding, club_play, novice
from euchre_agents.bots.style import (
    Parameters,
    Style,
    club_parameters,
    load_parameters,
    style_record,
)
from euchre_env._support.bits import nth, size
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core.rng import random_below
from euchre_env.core.state import BID, DISCARD, PLAY, Array, ViewRecord, record_dtype
from euchre_env.view import Views

RANDOM, RANDOM_CARDS, NOVICE, HEURISTIC, CLUB = range(1, 6)  # part of each bot's fingerprint
BOT_KINDS = {
    "random": RANDOM,
    "random-cards": RANDOM_CARDS,
    "novice": NOVICE,
    "club": CLUB,
    "heuristic": HEURISTIC,
}


class BotRecord:
    kind: int
    style: Style


BOT = record_dtype(BotRecord)


class Bot(Agent):
    """A built-in rule bot. `parameters` replace its shipped ones."""

    batch_size = 4096
    thread_safe = True

    def __init__(self, name: str, parameters: Parameters | None = None) -> None:
        self.name = name
        self.record = np.zeros(1, BOT)
        self.record["kind"] = BOT_KINDS[name]
        if BOT_KINDS[name] not in (RANDOM, NOVICE):
            shipped = club_parameters if BOT_KINDS[name] == CLUB else load_parameters
            self.record["style"] = style_record(shipped() if parameters is None else parameters)
        self.fingerprint = hashlib.sha256(self.record.tobytes()).hexdigest()

    def act(self, views: Views) -> Array:
        require_turn(views)
        return _act(self.record, views.records)


@inlined
def bot_action(bot: BotRecord, view: ViewRecord) -> int:
    if bot.kind == RANDOM or (bot.kind == RANDOM_CARDS and view.phase == PLAY):
        return nth(view.legal, random_below(view.seed, size(view.legal)))
    return _considered_action(bot, view)


@jitable
def _considered_action(bot: BotRecord, view: ViewRecord) -> int:
    if bot.kind == NOVICE:
        return novice.choose(view)
    if view.phase == PLAY:
        return club_play.play(view, bot.style, bot.kind == CLUB)
    if view.phase == BID:
        return club_bidding.bid(view, bot.style, bot.kind == CLUB)
    if view.phase == DISCARD:
        return club_bidding.discard(view, view.hand, view.trump, bot.style)
    return club_bidding.answer_offer_to_go_alone(view, bot.style, bot.kind == CLUB)


@entry_point
def _act(bots: Array, views: Array) -> Array:
    actions = np.empty(len(views), np.int64)
    for row, view in enumerate(views):
        actions[row] = bot_action(bots[0], view)
    return actions
