"""Speakers' vectors, and the projections that turn one into a shift of each Gaussian."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ulimi.arrays import Array
from ulimi.sgmm.estimate import damped, with_ridge
from ulimi.sgmm.heard import Statistics
from ulimi.sgmm.subspace import Subspace

_PRIOR_FRAMES = 200.0  # pull a speaker's vector, and a Gaussian's projection, toward zero
_OFFSET_FRAMES = 20.0  # pull a speaker's own offset of one Gaussian toward zero


class Speaker(NamedTuple):
    vector: Array
    counts: Array  # [I]
    residuals: Array  # [I, D]: the sums of frames less the means that no speaker has shifted


def shifts_of(subspace: Subspace, vector: Array) -> Array:
    return np.asarray(subspace.speaker_projections @ vector, np.float32)


def own_shifts(subspace: Subspace, speaker: Speaker) -> Array:
    """Those of the vector, and for each Gaussian that was heard often, what the vector leaves unexplained."""
    shifts, counts = shifts_of(subspace, speaker.vector), speaker.counts[:, None]
    return np.asarray(shifts + (speaker.residuals - counts * shifts) / (counts + _OFFSET_FRAMES), np.float32)


def fit_speaker(subspace: Subspace, statistics: Statistics, vector: Array, prior: float = _PRIOR_FRAMES) -> Speaker:
    """From one speaker's statistics, gathered under `vector`."""
    size, projections = subspace.vectors.shape[1], subspace.speaker_projections
    moments = statistics.moments
    counts = moments[:, -1, size].astype(np.float64)
    residuals = moments[:, :-1, size] - np.matvec(subspace.mean_projections, moments[:, -1, :size])
    residuals += counts[:, None] * (projections @ vector)
    scaled, curvatures = subspace.speaker_tables
    curvature = with_ridge(np.tensordot(counts, curvatures, 1))
    best = np.linalg.solve(curvature, np.matvec(scaled, residuals).sum(0))
    return Speaker(best * counts.sum() / (counts.sum() + prior), counts, residuals)


def update_speaker_projections(subspace: Subspace, speakers: Iterable[Speaker],
                               prior: float = _PRIOR_FRAMES) -> Subspace:  # fmt: skip
    size, _, width = subspace.speaker_projections.shape
    cross, scatters = np.zeros_like(subspace.speaker_projections), np.zeros((size, width, width))
    counts = np.zeros(size)
    for vector, own, residuals in speakers:
        cross += residuals[:, :, None] * vector
        scatters += own[:, None, None] * np.outer(vector, vector)
        counts += own
    projections = np.linalg.solve(damped(scatters, counts, prior), cross.mT).mT
    return replace(subspace, speaker_projections=np.ascontiguousarray(projections))
