"""The game itself, as functions over fixed-size records that compiled code can call.

A set of cards, actions or seats is one integer with a bit for each member. The glossary in
docs/rules.md explains the terms of the game.
"""
