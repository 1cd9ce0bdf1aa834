"""Hyperparameter sweeps: each variant is trained under several seeds, and rated on common deals.

`sweep` goes through the steps in order:

1. `settings` and `plan` give every run its config, and `folder` compares those with what is stored.
2. `training` finishes the runs, `stages` finds their networks, and `ratings` plays the matches.
3. `results` compares the variants.

`workers` sends the jobs to joblib. Each runs in a process of its own, from `isolation`, for as long
as the sweep's `heartbeat` goes on.
"""
