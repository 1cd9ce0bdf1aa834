"""Playing matches of one size, with a JSON file that keeps their results for reuse.

A result is reused only if all four players are provably the same, by their fingerprints.
"""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Final, Literal, NamedTuple

from euchre_agents.agent import Agent
from euchre_env._support.files import check_output, read_json, write_atomically
from euchre_env._support.locks import locked_file
from euchre_env.core.rules import Rules
from euchre_env.core.state import TEAMS
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import ROLES, ProgressCallback, board_count, evaluate
from euchre_evaluation.matches.paired import BlockedMatch, BlockTotals, block_count
from euchre_evaluation.matches.provenance import AgentIdentity, identities

MAX_BYTES = 1 << 28

# Each save rewrites the whole file. The next save waits this many times as long as the last one
# took, so that saving takes a bounded fraction of the time however large the file grows.
_SAVE_DELAY_FACTOR = 10

FORMAT: Final = 2

_MatchKey = tuple[int | str | None, ...]  # This is the seed, and each player's `cache_key`.


@dataclass(frozen=True)
class _ResultsFile:
    """The stored format. The `hash` of each agent in its entries is the agent's `cache_key`.

    In format 1, every entry has the file's seed. From format 2, one may have a seed of its own.
    """

    kind: Literal["results"]
    format: Literal[1, 2]
    seed: int
    boards: int
    whole_games: bool
    rules: Rules
    entries: list[BlockedMatch]


class Players(NamedTuple):
    """A match: `agent` and `partner` against `opponent` in both other seats."""

    agent: Agent
    opponent: Agent
    partner: Agent
    seed: int

    def by_role(self) -> dict[str, Agent]:
        agents = (self.agent, self.opponent, self.partner, self.opponent)
        return dict(zip(ROLES, agents, strict=True))

    @property
    def key(self) -> _MatchKey:
        return (self.seed, *map(cache_key, self.by_role().values()))


class CachedMatch(NamedTuple):
    result: BlockedMatch
    reused: bool  # The result comes from an earlier command, through the file.


def cache_key(agent: Agent) -> str | None:
    """Return the text that identifies an agent in the cache, or None if it has no fingerprint.

    A content hash identifies an agent under any name. A declared fingerprint is only a label, such
    as "v1", which another agent may have too, so it counts together with the name.
    """
    if not agent.fingerprint:
        return None
    if agent.declares_fingerprint:
        return json.dumps([agent.name, agent.fingerprint])
    return agent.fingerprint


class ResultCache:
    """Plays the matches that it has no result for. `open_result_cache` makes one."""

    def __init__(self, path: Path | None, contents: _ResultsFile) -> None:
        self.seed = contents.seed
        self.rules = contents.rules
        self._path = path
        self._header = replace(contents, format=FORMAT, entries=[])
        self._known = {_match_key(entry): CachedMatch(entry, True) for entry in contents.entries}
        # Each entry is encoded only once, so that a save does little more than copy bytes.
        self._encoded_entries = [json.dumps(asdict(entry)) for entry in contents.entries]
        self._has_unsaved_changes = False
        self._next_save_time = time.monotonic()

    def play(
        self, agent: Agent, opponent: Agent, partner: Agent | None, threads: int
    ) -> CachedMatch:
        """Return a match on the deals of the cache's seed, and play it first if it is not known."""
        players = Players(agent, opponent, partner or agent, self.seed)
        if known := self.look_up(players):
            return known
        result = self.evaluate(players, threads)
        self.keep(players, result)
        return CachedMatch(result, reused=False)

    def look_up(self, players: Players) -> CachedMatch | None:
        """Return the match if it is known. It never is if a player has no fingerprint."""
        if None in players.key or players.key not in self._known:
            return None
        result, reused = self._known[players.key]
        return CachedMatch(_with_agents(result, identities(players.by_role())), reused)

    def evaluate(
        self, players: Players, threads: int, progress: ProgressCallback | None = None
    ) -> BlockedMatch:
        """Play a match. Unlike the other methods, this may run on several threads at once."""
        count = TEAMS * self._header.boards
        totals = BlockTotals(self._header.boards)
        match = evaluate(
            players.agent,
            players.opponent,
            partner_a=players.partner,
            games=count if self._header.whole_games else None,
            hands=None if self._header.whole_games else count,
            seed=players.seed,
            rules=self.rules,
            threads=threads,
            watchers=[totals],
            progress=progress,
        )
        return totals.with_match(match)

    def keep(self, players: Players, result: BlockedMatch, reusable: bool = True) -> None:
        """Remember a match, unless it is not `reusable` or a player has no fingerprint."""
        reusable = reusable and None not in players.key
        if reusable:
            self._known[players.key] = CachedMatch(result, reused=False)
        if not self._path:
            return
        if reusable:
            keyed_agents = {
                role: AgentIdentity(player.name, cache_key(player))
                for role, player in players.by_role().items()
            }
            self._encoded_entries.append(json.dumps(asdict(_with_agents(result, keyed_agents))))
        # A new file is written even without a match to keep, since it also keeps the seed.
        self._has_unsaved_changes |= reusable or not self._path.exists()
        if time.monotonic() >= self._next_save_time:
            self.save()

    def save(self) -> None:
        """Replace the file, if there is anything new to keep."""
        if not self._path or not self._has_unsaved_changes:
            return
        start = time.monotonic()
        # The header's last "[]" is its empty list of entries. The encoded entries replace it.
        before, _, after = json.dumps(asdict(self._header)).rpartition("[]")
        entries = ", ".join(self._encoded_entries)
        write_atomically(self._path, f"{before}[{entries}]{after}".encode())
        self._has_unsaved_changes = False
        end = time.monotonic()
        self._next_save_time = end + _SAVE_DELAY_FACTOR * (end - start)


@contextmanager
def open_result_cache(
    path: Path | None,
    *,
    games: int | None,
    hands: int | None,
    seed: int | None,
    rules: Rules,
    hands_option: str = "--hands",
    alternative: str = "choose a new file",
) -> Iterator[ResultCache]:
    """Lock and read the file at `path`, if one is given, and save it however the block ends.

    Without a `seed`, the cache takes the file's, or else a fresh one. A file with another seed,
    match size or rules is refused. In that error, `hands_option` is the command's option for
    the number of hands, and `alternative` is what the user can do instead of changing options.
    """
    wanted = _ResultsFile(
        kind="results",
        format=FORMAT,
        seed=seed_or_random(seed),
        boards=board_count(games, hands),
        whole_games=hands is None,
        rules=Rules.of(rules),
        entries=[],
    )
    with ExitStack() as stack:
        if path:
            if not path.is_file():
                check_output(path)
            stack.enter_context(locked_file(path))
        contents = wanted
        if path and path.exists():
            contents = _read(path)
            if seed is None:
                wanted = replace(wanted, seed=contents.seed)
            stored_options, wanted_options = _differences(contents, wanted, hands_option)
            if stored_options:
                raise EuchreError(
                    f"{path} holds matches on other deals: they were played with {stored_options}, "
                    f"not {wanted_options}. Give {stored_options}, or {alternative}"
                )
        cache = ResultCache(path, contents)
        stack.callback(cache.save)
        yield cache


def rule_options(rules: Rules) -> list[str]:
    """Return each rule as it is typed on the command line."""
    return [f"--rule {name}={str(value).lower()}" for name, value in rules.to_dict().items()]


def _differences(stored: _ResultsFile, wanted: _ResultsFile, hands_option: str) -> tuple[str, str]:
    """Return the command-line options in which the two differ: the stored, and the wanted."""

    def options(contents: _ResultsFile) -> list[str]:
        count_option = "--games" if contents.whole_games else hands_option
        count = f"{count_option} {TEAMS * contents.boards}"
        return [count, f"--seed {contents.seed}", *rule_options(contents.rules)]

    pairs = zip(options(stored), options(wanted), strict=True)
    differing = [(old, new) for old, new in pairs if old != new]
    return " ".join(old for old, _ in differing), " ".join(new for _, new in differing)


def _match_key(entry: BlockedMatch) -> _MatchKey:
    return (entry.match.seed, *(entry.match.agents[role].hash for role in ROLES))


def _with_agents(result: BlockedMatch, agents: dict[str, AgentIdentity]) -> BlockedMatch:
    return replace(result, match=replace(result.match, agents=agents))


def _read(path: Path) -> _ResultsFile:
    # pydantic is slow to import, and most commands read no results.
    from pydantic import TypeAdapter, ValidationError

    from euchre_env._support.validation import first_problem

    try:
        contents = TypeAdapter(_ResultsFile).validate_python(read_json(path, MAX_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} is not a file of results: {first_problem(error)}") from None
    blocks = block_count(contents.boards)
    for entry in contents.entries:
        if len(entry.points) != blocks or len(entry.hands) != blocks:
            raise EuchreError(f"{path} is damaged: a match has the wrong number of blocks")
        if entry.match.agents.keys() != set(ROLES):
            raise EuchreError(f"{path} is damaged: a match does not name its four players")
    return contents
