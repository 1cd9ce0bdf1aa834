"""The rule bots, which run inside compiled loops."""
