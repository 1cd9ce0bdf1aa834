"""Single-agent environments: the learner has one seat, and fixed agents play the other three.

`learner_tables.py` is the core. `single.py`, `vector.py` and `sb3.py` adapt it to the libraries.
"""
