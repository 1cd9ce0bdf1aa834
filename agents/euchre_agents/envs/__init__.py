"""Single-agent environments: one seat learns, and agents play the other three."""
