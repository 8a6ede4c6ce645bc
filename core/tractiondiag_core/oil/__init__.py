"""Transformer oil: samples, limits and their diagnosis."""
