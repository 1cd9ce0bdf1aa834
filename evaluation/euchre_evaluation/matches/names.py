"""Shortening long names for tables and legends.

In a report, a name of over 20 characters loses the words that it shares with the most others, and
keeps those that tell it apart: `runs/wide/snapshots/2000.safetensors` may become `…wide…2000…`. The
report lists the full names once, and the JSON has only those. Agents with the same name get their
place in the list added, as in `policy #2`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from euchre_env.render.report import Heading, Note, Report, TextTable
from euchre_evaluation.matches.provenance import unique_names

_SHORT = 20  # A longer name loses words.
_LONGEST = 40  # A name whose necessary words are still longer loses its middle.
_GAP = "…"
_ENDING = "safetensors"  # This long word says the least, so it goes first.
_PUNCTUATION = r"\s/\\:,._\-"
# A number or a single letter stays with the word before it, as in "seed-0", "run_a" and "lr=3e-4".
_WORD = re.compile(rf"(?:[^{_PUNCTUATION}]|[._-](?=\d|[^\W_]\b))+")

_FULL_NAMES = Heading("Full names")


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Return a distinct short form of each name.

    A long name loses its commonest words, from the left, until it is short. It keeps any word that
    it needs to differ from another name.
    """
    distinct = list(dict.fromkeys(names))
    holders: dict[str, set[str]] = defaultdict(set)
    for name in distinct:
        for word in _WORD.findall(name):
            holders[word].add(name)
    short = [_clipped(_with_fewer_words(name, holders)) for name in distinct]
    return dict(zip(distinct, unique_names(short), strict=True))


def shortening_note(short: Mapping[str, str]) -> Report:
    """A pointer to `full_names`, or nothing if no name was shortened."""
    return [Note("Long names are shortened.", see=_FULL_NAMES)] if full_names(short) else []


def full_names(short: Mapping[str, str]) -> Report:
    """A section that lists the shortened names, or nothing if there are none."""
    rows = [(label, name) for name, label in short.items() if label != name]
    return ["", _FULL_NAMES, "", TextTable(("short", "in full"), rows)] if rows else []


def _with_fewer_words(name: str, holders: Mapping[str, set[str]]) -> str:
    """`holders` has the names in which each word occurs."""

    def names_with(words: Iterable[str]) -> set[str]:
        return set.intersection(*(holders[word] for word in words))

    kept = list(dict.fromkeys(_WORD.findall(name)))
    label = name
    for word in sorted(kept, key=lambda word: (word != _ENDING, -len(holders[word]))):
        if len(label) <= _SHORT:
            break
        others = [other for other in kept if other != word]
        if others and names_with(others) == names_with(kept):
            kept = others
            label = _with_only(kept, name)
    return label


def _with_only(words: list[str], name: str) -> str:
    """Put one gap in place of each run of other words, and of the punctuation around it."""
    marked = _WORD.sub(lambda word: word[0] if word[0] in words else _GAP, name)
    return re.sub(f"[{_PUNCTUATION}]*{_GAP}[{_GAP}{_PUNCTUATION}]*", _GAP, marked)


def _clipped(label: str) -> str:
    if len(label) <= _LONGEST:
        return label
    return label[: _SHORT // 2] + _GAP + label[-_SHORT // 2 :]
