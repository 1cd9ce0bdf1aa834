"""Matches on common deals, which a file can keep so that none is played twice."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from euchre_agents.agent import Agent
from euchre_env._support.files import check_output, read_json, write_atomically
from euchre_env.core.rules import Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.duplicate import Boards
from euchre_evaluation.matches.hands import most_points, sum_by_row
from euchre_evaluation.matches.intervals import UNSEEN_EVENTS, Estimate, t_margin
from euchre_evaluation.matches.match import (
    ROLES,
    MatchResult,
    ProgressCallback,
    Watcher,
    board_count,
    evaluate,
    largest_swing,
)
from euchre_evaluation.matches.provenance import identities

BLOCKS = 100  # the deals are split into these, whose sums tell how two matches vary together
MAX_BYTES = 1 << 28


@dataclass(frozen=True)
class Entry:
    match: MatchResult
    points: list[int]  # by block
    hands: list[int]


@dataclass(frozen=True)
class _Contents:
    kind: Literal["results"]
    format: Literal[1]
    seed: int
    boards: int
    whole_games: bool
    rules: Rules
    entries: list[Entry]


class ResultCache:
    """Without a `seed`, it takes the file's or else a fresh one."""

    def __init__(
        self,
        path: Path | None,
        games: int | None,
        hands: int | None,
        seed: int | None,
        rules: Rules,
    ) -> None:
        self._path, self._size = path, (games, hands)
        stored = _read(path) if path and path.exists() else None
        if path and not stored:
            check_output(path)
        self.seed = seed_or_random(stored.seed if stored and seed is None else seed)
        self.rules, entries = Rules.of(rules), stored.entries if stored else []
        boards = board_count(games, hands)
        self._contents = _Contents("results", 1, self.seed, boards, not hands, self.rules, entries)
        for name, wanted in vars(self._contents).items():
            if stored and (found := getattr(stored, name)) != wanted:
                raise EuchreError(
                    f"{path} holds matches on other deals: {name} is {found} there, not {wanted}. "
                    "Ask for the same, or choose a new file"
                )

    def play(
        self,
        agent: Agent,
        opponent: Agent,
        partner: Agent | None = None,
        threads: int | None = None,
        progress: ProgressCallback | None = None,
    ) -> Entry:
        """Agents are known by their hashes, so one that was renamed is found, and one that changed
        is not."""
        players = agent, opponent, partner or agent, opponent
        agents = identities(dict(zip(ROLES, players, strict=True)))
        hashes = [agents[role].hash for role in ROLES]
        for entry in self._contents.entries if all(hashes) else ():
            if [known.hash for known in entry.match.agents.values()] == hashes:
                return replace(entry, match=replace(entry.match, agents=agents))
        blocks, (games, hands) = _Blocks(min(BLOCKS, self._contents.boards)), self._size
        match = evaluate(
            agent, opponent, partner_a=partner, games=games, hands=hands, seed=self.seed,
            rules=self.rules, threads=threads, watchers=[blocks], progress=progress,
        )  # fmt: skip
        self._contents.entries.append(Entry(match, blocks.points.tolist(), blocks.hands.tolist()))
        if self._path:
            write_atomically(self._path, json.dumps(asdict(self._contents)).encode())
        return self._contents.entries[-1]


def paired_mean(entries: Iterable[Entry], less: Iterable[Entry] = ()) -> Estimate:
    """The mean points a hand of some matches on common deals, less that of some others."""
    value, errors, rare = 0.0, np.zeros(1), 0.0
    for sign, group in ((1, list(entries)), (-1, list(less))):
        for entry in group:
            match, weight = entry.match, sign / len(group)
            value += weight * match.points_per_hand
            residuals = np.array(entry.points) - match.points_per_hand * np.array(entry.hands)
            errors = errors + weight * residuals / match.hands
            rare = max(rare, UNSEEN_EVENTS * (largest_swing(match.rules) / match.hands) ** 2)
    degrees = len(errors) - 1
    error = math.sqrt(errors @ errors * len(errors) / max(degrees, 1) + rare)
    most = 2 * most_points(match.rules.lone_march_points)
    return Estimate.around(value, t_margin(error, degrees)).within(-most, most)


class _Blocks(Watcher):
    def __init__(self, count: int) -> None:
        self.points, self.hands = np.zeros((2, count), np.int64)

    def see(self, boards: Boards) -> None:
        count = len(self.points)
        blocks = (boards.first + np.arange(len(boards.points))) % count
        self.points += sum_by_row(blocks, boards.points.sum(1), count)
        self.hands += sum_by_row(blocks, boards.hands.sum(1), count)


def _read(path: Path) -> _Contents:
    from pydantic import TypeAdapter, ValidationError  # slow to import

    from euchre_env._support.validation import first_problem

    try:
        contents = TypeAdapter(_Contents).validate_python(read_json(path, MAX_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} is not a file of results: {first_problem(error)}") from None
    for entry in contents.entries:
        if {len(entry.points), len(entry.hands)} != {min(BLOCKS, contents.boards)}:
            raise EuchreError(f"{path} is damaged: a match has the wrong number of blocks")
    return contents
