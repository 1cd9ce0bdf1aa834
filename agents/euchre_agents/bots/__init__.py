"""The rule-based bots, which run inside compiled loops.

The glossary in docs/rules.md explains the game's terms. Sets of cards, suits and actions are the
bits of an integer, and `trump` is always the trump suit.
"""
