"""Whether two systems differ by more than chance."""

from collections.abc import Sequence

import numpy as np

_SHUFFLES = 9999


def paired_p_value(first: Sequence[int], second: Sequence[int]) -> float:
    """From each utterance's errors: how often swapping the systems on random utterances gives as large a gap."""
    differences = np.subtract(first, second)
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    gaps = (2 * np.random.default_rng(0).binomial(counts, 0.5, (_SHUFFLES, len(counts))) - counts) @ sizes
    return float((1 + (np.abs(gaps) >= abs(differences.sum())).sum()) / (1 + _SHUFFLES))


def rounded_p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
