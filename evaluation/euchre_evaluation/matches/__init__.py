"""Duplicate matches, their intervals, and what is built of them or watches them."""
