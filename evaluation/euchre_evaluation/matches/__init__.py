"""Duplicate matches, their confidence intervals, and the tournaments and reports built on them."""
