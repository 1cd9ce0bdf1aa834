"""Encoders, which turn a view into a network's inputs and an action into its features.

Trained networks depend on every entry, so an encoder never changes. Other inputs are a new encoder.
"""
