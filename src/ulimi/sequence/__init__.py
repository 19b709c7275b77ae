"""Sequence training on lattices, for any family of model."""
