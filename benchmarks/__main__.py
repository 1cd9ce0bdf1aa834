"""Times every feature through every interface: `python -m benchmarks [SECTION ...]`."""

from benchmarks import engine, first_use, interfaces, processes
from benchmarks.sections import print_sections

SECTIONS = {
    "peers": engine.against_peers,
    "openspiel": engine.openspiel_game,
    "rules": engine.under_other_rules,
    "agents": interfaces.agents,
    "workers": interfaces.workers,
    "search": interfaces.search,
    "learner": interfaces.learner,
    "trajectories": interfaces.trajectories,
    "sizes": interfaces.sizes,
    "commands": processes.commands,
    "first-use": first_use.first_use,
    "scaling": processes.scaling,
    "table": processes.browser_table,
}

if __name__ == "__main__":
    print_sections(SECTIONS)
