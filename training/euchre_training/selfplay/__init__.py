"""What every algorithm plays with: dealing, self-play, trajectories and rewards."""
