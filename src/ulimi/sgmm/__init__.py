"""Subspace Gaussian mixture models (Povey et al., 2011)."""
