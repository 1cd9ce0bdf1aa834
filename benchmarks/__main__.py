import sys

from benchmarks import engine, interfaces, processes

SECTIONS = {
    "peers": engine.against_peers,
    "rules": engine.under_other_rules,
    "agents": interfaces.agents,
    "search": interfaces.search,
    "learner": interfaces.learner,
    "sizes": interfaces.sizes,
    "commands": processes.commands,
    "scaling": processes.scaling,
    "table": processes.browser_table,
}

for name in sys.argv[1:] or SECTIONS:
    if name not in SECTIONS:
        sys.exit(f"no section {name!r}: choose from {', '.join(SECTIONS)}")
    header, *rows = SECTIONS[name]()
    print(f"\n{name}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
