"""Looking ahead: the open-hand solver, the sampler of hidden cards, and the agents on them."""
