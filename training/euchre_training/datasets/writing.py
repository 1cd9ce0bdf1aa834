"""Writing a dataset: an agent plays all four seats, and its decisions are stored in shards."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from safetensors.numpy import save

from euchre_agents.agent import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.files import write_atomically
from euchre_env._support.locks import is_empty_folder, locked_folder
from euchre_env._support.threads import thread_count
from euchre_env.core.record_arrays import StateArray, states_in
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import STATE, Array
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError, whole_number
from euchre_env.observation import OBSERVATION_VERSION, Suits, is_relative
from euchre_env.render.report import Report
from euchre_evaluation.matches.boards import Boards
from euchre_evaluation.matches.duplicate import play_batches
from euchre_evaluation.matches.match import HANDS_PER_GAME, MAX_COUNT, Match
from euchre_evaluation.matches.provenance import Result, identities
from euchre_evaluation.progress import ProgressCallback
from euchre_training.datasets.decisions import decision_columns

MANIFEST = "dataset.json"
HANDS_PER_SHARD = 5000
_MAX_GAMES_PER_BATCH = 256
_BATCHES_PER_CORE = 4


@dataclass(frozen=True, kw_only=True)
class DatasetInfo(Result):
    """The description of a dataset, which is stored as its `dataset.json`."""

    format: Literal[1] = 1
    observation_version: int = OBSERVATION_VERSION
    suits: Suits
    hands: int
    decisions: int
    shards: list[int]  # the number of decisions in each shard

    def report(self) -> Report:
        return [f"{self.decisions:,} decisions of {self.hands:,} hands, seed {self.seed}."]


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
    """Write the decisions of the first `hands` hands of `agent`'s self-play into a new folder.

    The agent plays whole games in all four seats, and forced moves are left out. The folder holds
    `dataset.json` and safetensors shards of 5,000 hands each. If the work is interrupted, the
    shards written so far are a valid dataset.
    """
    out = Path(out)
    hands = whole_number("hands", hands, 1, MAX_COUNT)
    relative = is_relative(suits)
    rules = Rules.of(rules)
    seed = seed_or_random(seed)
    cores = thread_count(threads)
    # This first check keeps a lock file out of a folder that is not ours.
    _check_empty(out)
    with open_agents(agent, timeout=timeout) as (player,), locked_folder(out):
        _check_empty(out)
        agents = identities({"agent": player})
        info = DatasetInfo(
            rules=rules, seed=seed, agents=agents, suits=suits, hands=0, decisions=0, shards=[]
        )
        # A game has at least one hand, so `hands` games are enough. Those not needed are never
        # started, and small batches keep the surplus of the last ones small.
        self_play = Match.self_play(player, hands, seed, rules)
        games_per_batch = 1 + hands // HANDS_PER_GAME // (_BATCHES_PER_CORE * cores)
        games_per_batch = min(games_per_batch, player.batch_size, _MAX_GAMES_PER_BATCH)
        with closing(play_batches(self_play, games_per_batch, cores, keep_hands=True)) as batches:
            for states in _hands_by_shard(batches, hands):
                columns = decision_columns(states, info.hands, player, relative, cores)
                info = _append_shard(out, info, columns, len(states))
                if progress:
                    progress(info.hands / hands)
    return info


def _check_empty(out: Path) -> None:
    if not is_empty_folder(out):
        raise EuchreError(f"{out} is not an empty folder: choose a new one")


def _hands_by_shard(batches: Iterator[Boards], hands: int) -> Iterator[StateArray]:
    """Yield the final states of the first `hands` hands, one shard at a time."""
    buffer = bytearray()
    for start in range(0, hands, HANDS_PER_SHARD):
        shard_bytes = min(HANDS_PER_SHARD, hands - start) * STATE.itemsize
        while len(buffer) < shard_bytes:
            buffer += next(batches).every_hand.states.tobytes()
        yield states_in(buffer[:shard_bytes])
        del buffer[:shard_bytes]


def _append_shard(
    out: Path, info: DatasetInfo, columns: dict[str, Array], hands: int
) -> DatasetInfo:
    """Write one shard, and then the manifest that includes it. Return the new manifest."""
    write_atomically(shard_path(out, len(info.shards)), save(columns))
    shards = [*info.shards, len(columns["action"])]
    info = replace(info, hands=info.hands + hands, decisions=sum(shards), shards=shards)
    write_atomically(out / MANIFEST, json.dumps(info.to_dict()).encode())
    return info
