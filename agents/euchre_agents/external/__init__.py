"""Users' functions and programs as agents: loading, hashing, timing and trusting them."""
