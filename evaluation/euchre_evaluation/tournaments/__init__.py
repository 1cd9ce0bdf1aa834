"""Ranking many agents: round robins, gauntlets against fixed opponents, and cross-play."""
