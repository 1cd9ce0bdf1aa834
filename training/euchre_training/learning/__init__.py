"""Using experience: the replay buffer, the losses and the optimizer."""
