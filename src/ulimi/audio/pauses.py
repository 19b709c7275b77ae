"""Cutting a long recording where it is quietest."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from ulimi.arrays import Array
from ulimi.audio.reader import read_blocks

_STEP, _PAUSE = 0.02, 0.3  # seconds


def pieces_of(path: str, longest: float) -> list[tuple[float, float]]:
    """Each piece's start and duration. Pieces are at least a third of `longest`, unless the recording is shorter."""
    powers, seconds = [], 0.0
    for samples, rate in read_blocks(path, 60):
        edges = np.arange(0, len(samples) - 0.5, _STEP * rate).astype(int)
        powers.append(np.add.reduceat(samples**2, edges))
        seconds += len(samples) / rate
    cuts = [*(_STEP * cut for cut in _cuts(np.concatenate(powers), round(longest / _STEP))), seconds] if powers else []
    return [(start, end - start) for start, end in pairwise(cuts)]


def _cuts(power: Array, longest: int) -> list[int]:
    smooth, cuts, least = uniform_filter1d(power, round(_PAUSE / _STEP)), [0], longest // 3
    while len(power) - cuts[-1] > longest:
        first = cuts[-1] + least
        cuts.append(first + int(smooth[first : min(cuts[-1] + longest, len(power) - least)].argmin()))
    return cuts
