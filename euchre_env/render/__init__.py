"""Showing a position as text or as a picture."""
