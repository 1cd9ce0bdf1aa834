"""Datasets of an agent's decisions, as safetensors shards, for imitation and offline learning."""
