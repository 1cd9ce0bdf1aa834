"""Playing an agent at all four seats, and writing what it decided."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors.numpy import save

from euchre_agents.agent import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.files import write_atomically
from euchre_env._support.threads import thread_count
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS, STATE, Array
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError, whole_number
from euchre_env.observation import OBSERVATION_VERSION, Suits, is_relative
from euchre_evaluation.matches.duplicate import Duplicate
from euchre_evaluation.matches.match import MAX_COUNT, ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities
from euchre_training.datasets.decisions import decisions_of

MANIFEST = "dataset.json"
HANDS_PER_SHARD = 5000
_MOST_GAMES_AT_ONCE, _HANDS_PER_GAME = 256, 10


@dataclass(frozen=True, kw_only=True)
class DatasetInfo(Result):
    """What a dataset holds, as its `dataset.json` says."""

    format: Literal[1] = 1
    observation_version: int = OBSERVATION_VERSION
    suits: Suits
    hands: int
    decisions: int
    shards: list[int]  # the decisions in each


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:05}.safetensors"


def write_dataset(
    agent: AgentLike,
    hands: int,
    out: str | Path,
    *,
    suits: Suits = "absolute",
    rules: Rules = DEFAULT_RULES,
    seed: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> DatasetInfo:
    """Write the first `hands` hands of `agent`'s games with itself into the new folder `out`.

    If it is cut short, the shards so far are a dataset too.
    """
    out, hands, relative = Path(out), whole_number("hands", hands, 1, MAX_COUNT), is_relative(suits)
    rules, seed, cores = Rules.of(rules), seed_or_random(seed), thread_count(threads)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise EuchreError(f"{out} is not an empty folder: choose a new one")
    with open_agents(agent, timeout=timeout) as (player,):
        out.mkdir(parents=True, exist_ok=True)
        agents = identities({"agent": player})
        info = DatasetInfo(
            rules=rules, seed=seed, agents=agents, suits=suits, hands=0, decisions=0, shards=[]
        )
        games = Duplicate([player] * SEATS, rules, seed, True, tables=1, keep_hands=True)
        at_once = min(
            player.batch_size, _MOST_GAMES_AT_ONCE, 1 + hands // _HANDS_PER_GAME // (4 * cores)
        )
        with closing(games.play(hands, cores, at_once)) as batches:
            for states in _regrouped((batch.every_hand.states for batch in batches), hands):
                columns = decisions_of(states, info.hands, player, relative, cores)
                write_atomically(shard_path(out, len(info.shards)), save(columns))
                shards = [*info.shards, len(columns["action"])]
                info = replace(
                    info, hands=info.hands + len(states), decisions=sum(shards), shards=shards
                )
                write_atomically(out / MANIFEST, json.dumps(info.to_dict()).encode())
                if progress:
                    progress(info.hands / hands)
    return info


def _regrouped(batches: Iterator[Array], hands: int) -> Iterator[Array]:
    """The first `hands`, a shard's worth at a time, however the games were batched."""
    waiting = bytearray()
    for start in range(0, hands, HANDS_PER_SHARD):
        size = min(HANDS_PER_SHARD, hands - start) * STATE.itemsize
        while len(waiting) < size:
            waiting += next(batches).tobytes()
        yield np.frombuffer(waiting[:size], STATE)
        del waiting[:size]
