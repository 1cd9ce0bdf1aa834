"""Learned agents. Importing a module of this package, other than `features`, loads torch."""
