"""Exact play with open hands."""
