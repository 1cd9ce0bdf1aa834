"""Measures the manual's tables: `python -m benchmarks [TABLE ...]`.

Each table is printed, and stored in tables.json as soon as it is measured. Without a name, it
measures those that the file lacks, so it resumes if it is run again. `make docs` then puts them
into the manual.
"""

import argparse

from benchmarks.rows import markdown_table
from benchmarks.stored import TABLES_FILE, load, store
from benchmarks.tables import TABLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    names = parser.parse_args().names
    if unknown := set(names) - set(TABLES):
        parser.error(f"no table {unknown.pop()!r}: choose from {', '.join(TABLES)}")
    for name in names or [name for name in TABLES if name not in load(TABLES_FILE)]:
        rows = list(TABLES[name]())
        store(TABLES_FILE, name, {"rows": rows})
        print(f"\n{name}\n\n{markdown_table(rows)}", flush=True)


if __name__ == "__main__":
    main()
