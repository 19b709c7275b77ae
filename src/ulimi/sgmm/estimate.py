"""Re-estimating an SGMM. Each update raises its auxiliary function with the other parameters held.

The vectors and the mean projections cannot both be updated from one set of statistics.
"""

from dataclasses import replace

import numpy as np
from scipy.special import log_softmax, softmax

from ulimi.arrays import Array
from ulimi.gmm.estimate import split_heaviest
from ulimi.gmm.transforms import with_ones
from ulimi.hmm.tree_building import sum_rows
from ulimi.sgmm.heard import Statistics
from ulimi.sgmm.subspace import Subspace, outer_products
from ulimi.sgmm.ubm import smoothed_covariances
from ulimi.stages.jobs import Jobs

_ROWS = 512  # substates solved for at a time
_HALVINGS = 6  # of a step that the weights' curvature made too long
_DAMPING = 50.0  # frames that hold a Gaussian's projections where they are
_SPREAD = 0.1  # between a substate and each of its halves, in each direction, in standard deviations of one frame


def solve(matrices: Array, rows: Array) -> Array:
    return np.asarray(np.linalg.solve(matrices, rows[..., None])[..., 0])


def with_ridge(matrix: Array) -> Array:
    return np.asarray(matrix + (1e-6 * np.trace(matrix) / max(len(matrix), 1) + 1e-20) * np.eye(len(matrix)))


def mean_curvature(subspace: Subspace, counts: Array) -> Array:
    """What the average frame tells about a vector."""
    return with_ridge(np.tensordot(counts.sum(1) / counts.sum(), subspace.curvatures, 1))


def vector_scatters(subspace: Subspace, counts: Array) -> Array:
    """[I, S, S]: the vectors' outer products, weighted by counts [I, J]."""
    size = subspace.vectors.shape[1]
    return (counts.astype(np.float32) @ subspace.outer).reshape(-1, size, size).astype(np.float64)


def damped(scatters: Array, counts: Array, frames: float) -> Array:
    """Each with `frames` average frames added."""
    return np.asarray(scatters + frames * with_ridge(scatters.sum(0) / counts.sum()))


def in_chunks(subspace: Subspace) -> list[slice]:
    return [slice(start, start + _ROWS) for start in range(0, len(subspace.vectors), _ROWS)]


def vector_terms(subspace: Subspace, statistics: Statistics, rows: slice) -> tuple[Array, Array, Array]:
    """For some substates: the auxiliary function's gradient, the Gaussians' curvature, and about the weights'."""
    vectors, weights, counts = subspace.vectors[rows], subspace.weight_projections, statistics.counts[:, rows].T
    shape = (*vectors.shape, vectors.shape[1])
    expected = counts.sum(1, keepdims=True) * softmax(vectors @ weights.T, axis=1)
    curvature = (counts @ subspace.curvatures.reshape(len(weights), -1)).reshape(shape)
    gradient = statistics.projected[rows, : shape[1]] - np.matvec(curvature, vectors) + (counts - expected) @ weights
    return gradient, curvature, (np.maximum(counts, expected) @ outer_products(weights)).reshape(shape)


def update_vectors(subspace: Subspace, statistics: Statistics, group_of_pdf: Array, smoothing: float,
                   jobs: Jobs) -> Subspace:  # fmt: skip
    """One Newton step. Each is drawn toward the mean of its group with the weight of `smoothing` frames."""
    weights, groups, frames = subspace.weight_projections, group_of_pdf[subspace.owner], statistics.counts.sum(0)
    sums = sum_rows(frames[:, None] * with_ones(subspace.vectors), groups, groups.max() + 1)
    sums += sums.sum(0) / frames.sum()  # a group with no frames gets the mean of all
    centres, precision = (sums[:, :-1] / sums[:, -1:])[groups], smoothing * mean_curvature(subspace, statistics.counts)

    def job(rows: slice) -> Array:
        vectors, counts = subspace.vectors[rows], statistics.counts[:, rows].T
        gradient, curvature, of_weights = vector_terms(subspace, statistics, rows)
        pull = (centres[rows] - vectors) @ precision
        slope = statistics.projected[rows, : len(precision)] - np.matvec(curvature, vectors) + pull
        curvature += precision
        step, before = solve(curvature + of_weights, gradient + pull), log_softmax(vectors @ weights.T, axis=1)
        for _ in range(_HALVINGS):
            gain = np.vecdot(step, slope - 0.5 * np.matvec(curvature, step))
            falls = gain + np.vecdot(counts, log_softmax((vectors + step) @ weights.T, axis=1) - before) < 0
            if not falls.any():
                break
            step[falls] /= 2
        return np.asarray(vectors + step * ~falls[:, None])

    return replace(subspace, vectors=np.concatenate(list(jobs.map(job, in_chunks(subspace)))))


def update_weights(subspace: Subspace, counts: Array, rounds: int = 2) -> Subspace:
    """The substates' weights, and Newton steps for all weight projections at once."""
    frames, weights, vectors = counts.sum(0), subspace.weight_projections, subspace.vectors
    shares = log_softmax(weights @ vectors.T, axis=0)
    for _ in range(rounds):
        expected = frames * np.exp(shares)
        curvatures = damped(vector_scatters(subspace, np.maximum(counts, expected)), counts, _DAMPING)
        step = solve(curvatures, (counts - expected) @ vectors)
        for _ in range(_HALVINGS):
            after = log_softmax((weights + step) @ vectors.T, axis=0)
            if np.vdot(counts, after - shares) >= 0:
                weights, shares = weights + step, after
                break
            step /= 2
    frames = frames + 1e-3
    return replace(subspace, weights=frames / np.bincount(subspace.owner, frames)[subspace.owner],
                   weight_projections=weights - weights.mean(0))  # fmt: skip


def mean_terms(subspace: Subspace, statistics: Statistics) -> tuple[Array, Array]:
    """The sums of outer(frame less mean, vector) [I, D, S], and of outer(vector, vector) [I, S, S]."""
    scatters = vector_scatters(subspace, statistics.counts)
    return statistics.moments[:, :-1, : scatters.shape[1]] - subspace.mean_projections @ scatters, scatters


def update_gaussians(subspace: Subspace, statistics: Statistics, smoothing: float) -> Subspace:
    """The mean projections, and then the covariances, each with `smoothing` frames of the average."""
    (gradient, scatters), (_, dimension, size) = mean_terms(subspace, statistics), subspace.mean_projections.shape
    means = subspace.mean_projections + np.linalg.solve(damped(scatters, statistics.counts, _DAMPING), gradient.mT).mT
    cross = statistics.moments[:, :-1, :size] @ means.mT
    spread = statistics.moments[:, :-1, size + 1 : size + 1 + dimension] - 2 * cross + means @ scatters @ means.mT
    covariances = smoothed_covariances((spread + spread.mT) / 2, statistics.counts.sum(1), smoothing)
    return replace(subspace, mean_projections=means, covariances=covariances)


def split_substates(subspace: Subspace, counts: Array, target: int, seed: int) -> Subspace:
    frames = np.bincount(subspace.owner, counts.sum(0))
    offsets, weights, parent, side = split_heaviest(subspace.offsets, subspace.weights, frames / 2, target)
    noise = np.random.default_rng(seed).standard_normal(subspace.vectors.shape)
    steps = _SPREAD * noise @ np.linalg.inv(np.linalg.cholesky(mean_curvature(subspace, counts)))
    vectors = subspace.vectors[parent] + side[:, None] * steps[parent]
    return replace(subspace, offsets=offsets, weights=weights, vectors=vectors)
