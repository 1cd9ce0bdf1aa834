"""Plumbing that has nothing to do with euchre: compiling, bits, threads, files and text."""
