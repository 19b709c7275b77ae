"""Re-estimating mixtures from their statistics, and growing them."""

import numpy as np

from ulimi.arrays import Array, gather_rows, offsets_of, row_of_each
from ulimi.gmm.mixtures import Mixtures
from ulimi.hmm.tree_building import gaussians, sum_rows

_VARIANCE_FLOOR = 0.01  # of the variance of all frames
_FEWEST_FRAMES = 3  # a Gaussian with fewer is removed, unless it is its pdf's best
_FRAMES_TO_SPLIT = 20  # for each Gaussian that a pdf would then have
_POWER = 0.25  # a pdf's share of the Gaussians grows with its frames to this power
_SPREAD = 0.2  # standard deviations between a Gaussian and each of its halves
_BACKGROUND = 48  # Gaussians


def estimate(moments: Array, owner: Array, smoothing: float) -> tuple[Mixtures, Array]:
    """Mixtures from each Gaussian's moments and pdf, and the frames of each pdf.

    A variance is drawn toward its pdf's with the weight of `smoothing` frames, and that toward the average
    pdf's, so that rare states do not get sharp Gaussians. A pdf with no frames gets the Gaussian of all frames.
    """
    pdfs = int(owner[-1]) + 1
    pooled = sum_rows(np.ascontiguousarray(moments), owner, pdfs)
    frames, everything = pooled[:, 0].copy(), pooled.sum(0) / pooled[:, 0].sum()
    heaviest = np.lexsort((-moments[:, 0], owner))[np.searchsorted(owner, np.arange(pdfs))]
    keep = moments[:, 0] >= _FEWEST_FRAMES
    keep[heaviest] = True
    moments, owner = moments[keep], owner[keep]
    is_empty = frames[owner] == 0
    moments[is_empty] = everything
    counts, (means, variances) = moments[:, :1], gaussians(moments)
    pdf_variances = gaussians(pooled)[1]
    typical = frames @ pdf_variances / frames.sum()
    prior = (frames[:, None] * pdf_variances + smoothing * typical) / (frames[:, None] + smoothing + 1e-10)
    variances[~is_empty] = ((counts * variances + smoothing * prior[owner]) / (counts + smoothing))[~is_empty]
    variances = np.maximum(variances, _VARIANCE_FLOOR * gaussians(everything)[1] + 1e-10)
    weights = counts[:, 0] / np.bincount(owner, counts[:, 0])[owner]
    return Mixtures(offsets_of(np.bincount(owner)), weights, means, variances), frames


def grow(mixtures: Mixtures, frames: Array, target: int, seed: int) -> Mixtures:
    """Split the heaviest Gaussians toward a total of `target`."""
    offsets, weights, parent, side = split_heaviest(mixtures.offsets, mixtures.weights, frames, target)
    direction = np.random.default_rng(seed).choice([-_SPREAD, _SPREAD], mixtures.means.shape)
    means = mixtures.means[parent] + side[:, None] * (direction * np.sqrt(mixtures.variances))[parent]
    return Mixtures(offsets, weights, means, mixtures.variances[parent])


def split_heaviest(offsets: Array, weights: Array, frames: Array, target: int) -> tuple[Array, Array, Array, Array]:
    """Which parts of each pdf to halve, toward a total of `target`. A pdf at most doubles.

    Returns the new offsets and weights; and for each new part its parent, and 1 or -1 for a half or else 0.
    """
    share, most = frames**_POWER, np.maximum(frames // _FRAMES_TO_SPLIT, 1)
    low, high = 0.0, float(target)
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if np.clip(np.round(share * middle), 1, most).sum() <= target else (low, middle)
    wanted = np.clip(np.round(share * low), 1, most) - np.diff(offsets)
    owner = row_of_each(offsets)
    rank = np.empty(len(owner), np.int64)
    rank[np.lexsort((-weights, owner))] = np.arange(len(owner)) - offsets[owner]
    copies = 1 + (rank < wanted[owner])
    parent = np.repeat(np.arange(len(owner)), copies)
    side = np.where(np.append(True, np.diff(parent) > 0), 1, -1) * (copies[parent] - 1)
    return offsets_of(np.bincount(owner[parent])), (weights / copies)[parent], parent, side


def with_background(mixtures: Mixtures, frames: Array, unit_of: Array, is_speech: Array) -> Mixtures:
    """Give each pdf with no frames a model of speech in general: a Gaussian for each of the commonest units."""
    owner = mixtures.owner
    counts = mixtures.weights * (frames * is_speech)[owner]
    powers = np.column_stack([np.ones(len(owner)), mixtures.means, mixtures.variances + mixtures.means**2])
    by_unit = sum_rows(counts[:, None] * powers, unit_of[owner], int(unit_of.max()) + 1)
    common = by_unit[np.argsort(-by_unit[:, 0], kind="stable")[:_BACKGROUND]]
    common = common[common[:, 0] > 0]
    background = (common[:, 0] / common[:, 0].sum(), *gaussians(common))
    rows = np.where(frames > 0, np.arange(mixtures.pdfs), mixtures.pdfs)
    chosen, offsets = gather_rows(np.append(mixtures.offsets, len(owner) + len(common)), rows)
    own = (mixtures.weights, mixtures.means, mixtures.variances)
    return Mixtures(offsets, *(np.concatenate(pair)[chosen] for pair in zip(own, background, strict=True)))
