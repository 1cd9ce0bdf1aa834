"""The built-in algorithms, one in each file. `algorithm.py` has the interface that they share."""
