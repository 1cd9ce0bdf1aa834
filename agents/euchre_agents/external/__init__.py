"""Users' code as agents: Python objects, Python files in worker processes, and other programs."""
