"""Euchre's cards, rules and engine, and the four-seat environments."""

from importlib.metadata import version
from typing import TYPE_CHECKING

import pettingzoo

from euchre_env._support.lazy import on_demand
from euchre_env.core.actions import ACTION_NAMES, action_id
from euchre_env.core.cards import CARD_NAMES, parse_cards
from euchre_env.core.rules import Rules
from euchre_env.envs.batch import BatchEnv, BatchStep
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.history import History
from euchre_env.observation import OBSERVATION_SIZE, decode
from euchre_env.table import Deal, Table
from euchre_env.view import View, Views

if TYPE_CHECKING:
    from euchre_env.records import GameRecord, read_games, read_record, write_record

__version__ = version("euchre-rl")

if hasattr(pettingzoo, "register"):  # PettingZoo has a registry from version 1.27.
    pettingzoo.register("aec", "euchre-v0", "euchre_env.euchre_v0:env")

__all__ = [
    "ACTION_NAMES",
    "CARD_NAMES",
    "OBSERVATION_SIZE",
    "BatchEnv",
    "BatchStep",
    "Deal",
    "EuchreError",
    "GameRecord",
    "History",
    "IllegalActionError",
    "Rules",
    "Table",
    "View",
    "Views",
    "action_id",
    "decode",
    "parse_cards",
    "read_games",
    "read_record",
    "write_record",
]
if not TYPE_CHECKING:
    # The records package needs pydantic, which is slow to import, so it is loaded on first use.
    __getattr__ = on_demand(__all__, "euchre_env.records")
