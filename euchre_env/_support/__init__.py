"""Helpers that know nothing about euchre: compilation, bit sets, threads, files and text."""
