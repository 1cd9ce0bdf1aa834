"""Reasons: why one action is better than another, in a player's words.

The judge decides which action is better. The rules in `bids`, `leads`, `follows` and `throws` then
look for a fact of the position that differs between the two actions and favours the better one.
Each rule checks everything that its sentence states. Where none fits, `events` finds what differs
in the rollouts. `explanation` puts the reason together, so start there.
"""
