import sys


def print_tables(sections):
    """Those named on the command line, or else all. Each one yields a header and then its rows."""
    for name in sys.argv[1:] or sections:
        if name not in sections:
            sys.exit(f"no section {name!r}: choose from {', '.join(sections)}")
        header, *rows = sections[name]()
        print(f"\n{name}\n")
        for row in (header, ["---"] * len(header), *rows):
            print("| " + " | ".join(row) + " |", flush=True)
