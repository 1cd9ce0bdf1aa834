from benchmarks import engine, interfaces, processes
from benchmarks.sections import print_tables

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

print_tables(SECTIONS)
