"""The learning half of rollout policy iteration: replay buffers, losses and the optimizer."""
