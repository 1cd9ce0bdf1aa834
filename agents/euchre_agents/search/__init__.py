"""Search under hidden cards: beliefs, rollouts, an open-hand solver, and the agents that use them.

`master` and the coach use `lookahead`, which rolls actions out over `beliefs`. `pimc` uses the
uniform worlds of `euchre_env.sampling` and the `solver`.
"""
