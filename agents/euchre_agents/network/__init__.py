"""Learned agents. Only `models` and `torch_agent` import torch."""
