"""Watchers that look closer at a match: its breakdown, a row for each deal, and game records."""
