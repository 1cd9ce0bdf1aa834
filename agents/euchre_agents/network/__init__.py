"""Neural networks as agents: their inputs, their forward passes and their checkpoints.

A built-in network has two forward passes that agree: a torch module for training (`models`), and
a compiled pass for play (`compiled`). Loading and playing it never imports torch.
"""
