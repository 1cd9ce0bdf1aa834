"""Making experience: hands are played, and rival actions rolled out from the same deal."""
