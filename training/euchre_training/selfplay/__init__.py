"""The playing half of rollout policy iteration: dealing, self-play, rollouts and rewards."""
