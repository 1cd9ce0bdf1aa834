"""What the environments share, and the batch of four-seat tables."""
