"""Rollouts: the one loop that seats agents and plays hands to their end, on a CPU or a GPU."""
