"""A double-dummy solver: exact minimax values when every player sees every card.

`tricks` solves the card play, `points` adds the bidding, and `solve` is what Python calls.
"""
