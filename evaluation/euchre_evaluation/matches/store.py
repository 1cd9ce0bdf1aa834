"""A JSON file that keeps the tallies of matches of one size, so that each is played only once.

A stored match is reused only if all its players are provably the same, by their fingerprints:

- A built-in agent, a file of weights or parameters, or an ONNX model counts as the same while its
  content is, under any name.
- Code that declares a `fingerprint` counts as the same while both that and its name are. Two agents
  of one tournament that share both count as having none.
- Any other code, and an `exec:` program, counts as the same only with `assume_unchanged`, while its
  spec is. An object is known by its name in the standings.

A file holds matches of one size, one seed and one set of rules, and is refused for others. It is
saved as the work goes, so even a killed command loses only the matches in progress and the last few
seconds of work.
"""

import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Final, Literal

from euchre_agents.agent import Agent
from euchre_agents.pool import Player
from euchre_env._support.files import check_output, read_json, write_atomically
from euchre_env._support.locks import locked_file
from euchre_env._support.manifest import Manifest, as_typed, require_same
from euchre_env.core.rules import Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import ROLES, Match, Size
from euchre_evaluation.matches.provenance import AgentIdentity, identities
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.tally import MAX_BLOCKS, Tally

FORMAT: Final = 2
MAX_BYTES = 1 << 28

# Each save rewrites the whole file. The next save waits this many times as long as the last one
# took, so that saving takes a bounded fraction of the time however large the file grows.
_SAVE_DELAY_FACTOR = 10

_MatchKey = tuple[int | str | None, ...]  # This is the seed, and then each player's key.


@dataclass(frozen=True)
class _Entry:
    """A stored `Tally`. The `hash` of each of its agents is the agent's key."""

    match: MatchResult
    points: list[int]
    hands: list[int]

    @property
    def key(self) -> _MatchKey:
        return (self.match.seed, *(self.match.agents[role].hash for role in ROLES))


@dataclass(frozen=True)
class _ResultsFile:
    """The stored format. From format 2, an entry may have a seed other than the file's."""

    kind: Literal["results"]
    format: Literal[1, 2]
    seed: int
    boards: int
    whole_games: bool
    rules: Rules
    entries: list[_Entry]


def fingerprint_key(player: Player) -> str | None:
    """Return the text that proves who a player is, or None if it has no fingerprint.

    A content hash identifies a player under any name. A declared fingerprint is only a label, such
    as "v1", which another player may have too, so it counts together with the name.
    """
    if not player.fingerprint:
        return None
    if player.declares_fingerprint:
        return json.dumps([player.name, player.fingerprint])
    return player.fingerprint


class MatchStore:
    """The tallies that earlier commands stored, and those to add. `open_store` makes one."""

    def __init__(self, path: Path | None, contents: _ResultsFile, assume_unchanged: bool) -> None:
        self.seed = contents.seed
        self._path = path
        self._assume_unchanged = assume_unchanged
        self._header = replace(contents, format=FORMAT, entries=[])
        self._earlier = {entry.key: entry for entry in contents.entries}
        # Each entry is encoded only once, so that a save does little more than copy bytes.
        self._encoded = {entry.key: json.dumps(asdict(entry)) for entry in contents.entries}
        self._labels: dict[Player, str] = {}
        self._ambiguous_keys: set[str | None] = set()
        self._has_unsaved_changes = False
        self._next_save_time = time.monotonic()

    def introduce(self, labels: Mapping[Agent, str]) -> None:
        """Name all the players of a command that may have several of one name, by distinct labels.

        Two players with one name and one declared fingerprint then count as having none.
        """
        self._labels = dict(labels.items())
        declared = Counter(fingerprint_key(each) for each in labels if each.declares_fingerprint)
        self._ambiguous_keys = {key for key, count in declared.items() if count > 1}

    def find(self, match: Match) -> Tally | None:
        """Return the match as an earlier command played it, if that may be reused."""
        entry = self._earlier.get(self._key(match))
        if entry is None or self.withholds(match):
            return None
        result = replace(entry.match, agents=identities(match.by_role))
        return Tally(result, entry.points, entry.hands)

    def withholds(self, match: Match) -> bool:
        """Whether the file has the match, but a player may have changed since."""
        is_trusted = self._assume_unchanged or all(map(self._proof, match.players))
        return not is_trusted and self._key(match) in self._earlier

    def add(self, match: Match, tally: Tally) -> None:
        """Keep a match in place of any earlier one. A failure to write waits for the last save."""
        if not self._path:
            return
        agents = {
            role: AgentIdentity(player.name, self._player_key(player))
            for role, player in match.by_role.items()
        }
        entry = _Entry(replace(tally.result, agents=agents), tally.points, tally.hands)
        self._encoded[entry.key] = json.dumps(asdict(entry))
        self._has_unsaved_changes = True
        start = time.monotonic()
        if start >= self._next_save_time:
            with suppress(EuchreError):
                self.save()
            end = time.monotonic()
            self._next_save_time = end + _SAVE_DELAY_FACTOR * (end - start)

    def save(self) -> None:
        """Replace the file, if there is anything new to keep."""
        if not self._path or not self._has_unsaved_changes:
            return
        # The header's last "[]" is its empty list of entries. The encoded entries replace it.
        before, _, after = json.dumps(asdict(self._header)).rpartition("[]")
        entries = ", ".join(self._encoded.values())
        write_atomically(self._path, f"{before}[{entries}]{after}".encode())
        self._has_unsaved_changes = False

    def _key(self, match: Match) -> _MatchKey:
        return (match.seed, *map(self._player_key, match.players))

    def _player_key(self, player: Player) -> str:
        label = self._labels.get(player, player.name)
        return self._proof(player) or json.dumps(["unproven", label, player.fingerprint])

    def _proof(self, player: Player) -> str | None:
        key = fingerprint_key(player)
        return None if key in self._ambiguous_keys else key


@contextmanager
def open_store(
    path: Path | None,
    size: Size,
    seed: int | None,
    rules: Rules,
    *,
    assume_unchanged: bool = False,
    size_option: str | None = None,
    alternative: str = "choose a new file",
) -> Iterator[MatchStore]:
    """Lock and read the file at `path`, if one is given, and save it however the block ends.

    Without a `seed`, the store takes the file's, or else a fresh one. A file with another seed,
    size or rules is refused. In that error, `size_option` stands for `--games` or `--hands`, and
    `alternative` is what the user can do instead of changing options.
    """
    contents = _ResultsFile(
        "results", FORMAT, seed_or_random(seed), size.boards, size.whole_games, rules, []
    )
    with ExitStack() as stack:
        if path:
            if not path.is_file():
                check_output(path)
            stack.enter_context(locked_file(path))
        if path and path.exists():
            wanted = contents
            contents = _read(path)
            if seed is None:
                wanted = replace(wanted, seed=contents.seed)
            manifests = (_manifest(contents, size_option), _manifest(wanted, size_option))
            require_same(path, *manifests, alternative=alternative)
        store = MatchStore(path, contents, assume_unchanged)
        try:
            yield store
        except BaseException:
            # A failure to save must not hide why the block ended.
            with suppress(EuchreError):
                store.save()
            raise
        store.save()


def _manifest(contents: _ResultsFile, size_option: str | None) -> Manifest:
    size = Size(contents.boards, contents.whole_games)
    size_option = size_option or f"--{size.unit}"
    rules = as_typed({"rules": contents.rules.to_dict()})
    return Manifest([f"{size_option} {size.count}", f"--seed {contents.seed}", *rules])


def _read(path: Path) -> _ResultsFile:
    # pydantic is slow to import, and most commands read no results.
    from pydantic import TypeAdapter, ValidationError

    from euchre_env._support.validation import first_problem

    try:
        contents = TypeAdapter(_ResultsFile).validate_python(read_json(path, MAX_BYTES))
    except ValidationError as error:
        raise EuchreError(f"{path} is not a file of results: {first_problem(error)}") from None
    blocks = min(contents.boards, MAX_BLOCKS)
    for entry in contents.entries:
        if len(entry.points) != blocks or len(entry.hands) != blocks:
            raise EuchreError(f"{path} is damaged: a match has the wrong number of blocks")
        if entry.match.agents.keys() != set(ROLES):
            raise EuchreError(f"{path} is damaged: a match does not name its four players")
    return contents
