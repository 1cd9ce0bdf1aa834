"""Hyperparameter sweeps: each variant is trained under several seeds, and rated on common deals."""
