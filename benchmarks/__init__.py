"""Scripts that measure the speeds and strengths in the manual, and print them as Markdown."""

SEED = 2027  # No training, tuning or choice of weights has seen the deals of this seed.
