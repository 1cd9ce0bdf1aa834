"""Comparing settings, each trained under several seeds."""
