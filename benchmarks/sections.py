"""Choosing a script's sections from the command line, and printing each as a Markdown table."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

Rows = Iterator[Sequence[str]]
"""The rows of a table, with the header first."""


def print_sections(sections: Mapping[str, Callable[[], Rows]]) -> None:
    """Run the sections that the command line names, or all of them if it names none."""
    names = sys.argv[1:] or list(sections)
    for name in names:
        if name not in sections:
            sys.exit(f"no section {name!r}: choose from {', '.join(sections)}")
        rows = list(sections[name]())
        print(f"\n{name}\n")
        print_table(rows)


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Print rows as Markdown. The first is the header."""
    header, *body = rows
    separator = ["---"] * len(header)
    for row in (header, separator, *body):
        print("| " + " | ".join(row) + " |", flush=True)
