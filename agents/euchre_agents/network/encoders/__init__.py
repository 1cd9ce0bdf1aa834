"""What a network is shown. Each layout is frozen once networks are trained on it."""
