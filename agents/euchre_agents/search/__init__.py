"""Search under hidden cards: beliefs, rollouts, an open-hand solver, and the agents that use them.

Four words are used throughout:

- A position is what one seat, the viewer, knows.
- A deal is the cards that all four seats were dealt, with the dealer's discard.
- A world is a position completed by a deal that fits it, as a `State`: a determinization. In a
  belief, it also has a kind of player in each seat.
- A table is a game that is being played. A rollout copies a world to a table and plays it out.

Read the modules in this order. Each uses only those before it.

1. `position`: where a search starts.
2. `opponent_model`: the kinds of player, and how likely each is to make a move.
3. `holdings`: each seat's possible hands, weighted by its moves and thinned by `subsampling`.
4. `deals`: one hand from each seat, combined.
5. `beliefs`: those deals with their players, as weighted worlds.
6. `rollout_results`: actions rolled out in those worlds, with means and standard errors.
7. `lookahead`: 2 to 6 behind one object, which the coach uses too.
8. `master`: the agent that spends its rollouts where they can change its move.

`pimc` stands apart. It gives the uniform worlds of `euchre_env.sampling` to the `solver`.
"""
