"""The standard benchmark: one frozen suite of matches that describes any agent."""
