"""A table of the manual, as rows of text."""

from collections.abc import Iterable, Iterator, Sequence

Rows = Iterator[Sequence[str]]
"""The rows of a table, with the header first."""


def markdown_table(rows: Iterable[Sequence[object]]) -> str:
    header, *body = rows
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |"
        for row in (header, ["---"] * len(header), *body)
    )
