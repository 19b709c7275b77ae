"""Linear feature transforms: LDA, MLLT (Gales, 1999) and fMLLR (Gales, 1998)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy.linalg

from ulimi.arrays import Array
from ulimi.gmm.mixtures import Mixtures
from ulimi.hmm.tree_building import gaussians
from ulimi.kernels import vector_kernel

_BLOCK = 512  # frames whose outer products are held at once
_SWEEPS = 20  # over the rows of a transform


def lda(class_moments: Array, scatter: Array, dimension: int) -> Array:
    """The projection [dimension, D] that best parts the classes, with unit variance within them."""
    counts, total = class_moments[:, :1], class_moments.sum(0)
    mean, means = gaussians(total)[0], gaussians(class_moments)[0]
    between = (counts * (means - mean)).T @ (means - mean) / total[0]
    within = scatter / total[0] - np.outer(mean, mean) - between
    within += 1e-6 * np.trace(within) / len(within) * np.eye(len(within))
    _, vectors = scipy.linalg.eigh(between, within)
    return np.asarray(vectors[:, ::-1][:, :dimension].T)


def weighted_scatters(frames: Array, weights: Array) -> Array:
    """For each column i of weights [T, I], the sum over t of weights[t, i] * outer(frames[t], frames[t])."""
    size = frames.shape[1]
    rows, columns = np.triu_indices(size)
    packed = np.zeros((len(rows), weights.shape[1]))
    for block, products in upper_products(frames):
        packed += products @ weights[block]
    scatters = np.empty((weights.shape[1], size, size))
    scatters[:, rows, columns] = scatters[:, columns, rows] = packed.T
    return scatters


def with_ones(rows: Array) -> Array:
    return np.column_stack([rows, np.ones(len(rows), rows.dtype)])


def upper_products(frames: Array) -> Iterator[tuple[slice, Array]]:
    """A block of frames at a time, the upper triangle of each one's outer product as a column."""
    for start in range(0, len(frames), _BLOCK):
        block = np.ascontiguousarray(frames[start : start + _BLOCK].T)
        products = np.empty((len(block) * (len(block) + 1) // 2, block.shape[1]), np.float32)
        _upper_products(block, products)
        yield slice(start, start + _BLOCK), products


@vector_kernel
def _upper_products(block: Array, products: Array) -> None:
    """From block [D, T], products [D (D + 1) / 2, T]: each row times itself and each later row."""
    row = 0
    for i in range(len(block)):
        for j in range(i, len(block)):
            for t in range(block.shape[1]):
                products[row, t] = block[i, t] * block[j, t]
            row += 1


def mllt_statistics(mixtures: Mixtures, frames: Array, pdfs: Array) -> tuple[Array, Array]:
    """For each dimension, the scatter of frames about their Gaussians' means over its variance; and the count."""
    scatters = weighted_scatters(frames, mixtures.expectations(frames, pdfs)[1])
    moments, _ = mixtures.statistics(frames, pdfs)
    seen = moments[:, 0] > 0
    counts, sums, means = moments[seen, :1], moments[seen, 1 : 1 + frames.shape[1]], mixtures.means[seen]
    half = sums - counts * means / 2
    for scatter, variance in zip(scatters, mixtures.variances[seen].T, strict=True):
        cross = (half / variance[:, None]).T @ means
        scatter -= cross + cross.T
    return scatters, np.array(len(frames))


def mllt(scatters: Array, count: float) -> Array:
    """The square transform under which diagonal covariances fit best."""
    return _maximise(scatters, np.zeros(scatters.shape[:2]), count)


def rotated(mixtures: Mixtures, transform: Array) -> Mixtures:
    return replace(mixtures, means=mixtures.means @ transform.T)


def affine(frames: Array, transform: Array) -> Array:
    """Apply [A, b]."""
    return np.asarray(frames @ transform[:, :-1].T + transform[:, -1])


def fmllr_statistics(mixtures: Mixtures, frames: Array, pdfs: Array, current: Array) -> tuple[Array, Array, float]:
    """The quadratic and linear terms and the count. Posteriors come from the frames under the `current` transform."""
    scaled_means, precisions = mixtures.expectations(affine(frames, current), pdfs)
    extended = with_ones(frames)
    return weighted_scatters(extended, precisions), (scaled_means.T @ extended).astype(np.float64), len(frames)


def fmllr_prior(mixtures: Mixtures, frames_of_pdf: Array) -> tuple[Array, Array]:
    """The terms that one frame drawn from the model itself gives on average. Alone, they give the identity."""
    share = mixtures.weights * frames_of_pdf[mixtures.owner] / frames_of_pdf.sum()
    weights = share[:, None] / mixtures.variances
    means = with_ones(mixtures.means)
    quadratic = np.array([(means * column[:, None]).T @ means for column in weights.T])
    diagonal = np.arange(len(quadratic))
    quadratic[:, diagonal, diagonal] += weights.T @ mixtures.variances
    return quadratic, (weights * mixtures.means).T @ means


def fmllr(quadratic: Array, linear: Array, count: float) -> Array:
    """The transform [A, b] under which a speaker's frames are most likely."""
    return _maximise(quadratic, linear, count).astype(np.float32)


def _maximise(quadratic: Array, linear: Array, count: float) -> Array:
    """The W that maximises count * log |det A| + sum over rows w of (w . linear - w quadratic w / 2)."""
    size = quadratic.shape[1]
    ridge = 1e-9 * np.trace(quadratic, axis1=1, axis2=2)[:, None, None] / size * np.eye(size)
    transform = np.eye(*linear.shape)
    _sweep_rows(np.linalg.inv(quadratic + ridge), linear, float(count), transform, np.eye(len(linear)))
    return transform


@vector_kernel
def _sweep_rows(inverses: Array, linear: Array, count: float, transform: Array, cofactors: Array) -> None:
    """Set each row of transform [D, E] to its best given the others. inverses [D, E, E]; linear [D, E].

    cofactors [D, D] is kept as the transposed inverse of the square part, by the Sherman-Morrison formula.
    """
    rows, columns = transform.shape
    direction, offset = np.zeros(columns), np.zeros(columns)
    for step in range(_SWEEPS * rows):
        i = step % rows
        a = b = 0.0
        for j in range(columns):
            toward = fixed = 0.0
            for k in range(rows):
                toward += inverses[i, j, k] * cofactors[i, k]
            for k in range(columns):
                fixed += inverses[i, j, k] * linear[i, k]
            direction[j], offset[j] = toward, fixed
            if j < rows:
                a, b = a + toward * cofactors[i, j], b + fixed * cofactors[i, j]
        alpha = (np.copysign(np.sqrt(b * b + 4 * a * count), b + 1e-300) - b) / (2 * a)
        for j in range(columns):
            transform[i, j] = alpha * direction[j] + offset[j]
        for k in range(rows):
            cofactors[i, k] /= alpha * a + b
        for other in range(rows):
            if other != i:
                overlap = 0.0
                for k in range(rows):
                    overlap += transform[i, k] * cofactors[other, k]
                for k in range(rows):
                    cofactors[other, k] -= overlap * cofactors[i, k]
