"""The universal background model: full-covariance Gaussians for all speech, which pick those worth scoring."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from ulimi.arrays import Array
from ulimi.gmm.estimate import estimate, grow
from ulimi.gmm.mixtures import Mixtures
from ulimi.gmm.transforms import upper_products, weighted_scatters, with_ones
from ulimi.stages.jobs import Jobs

_SHARD = 8192  # frames
_DIAGONAL_FRAMES = 200  # for each Gaussian, while there are only diagonals to fit
_SMOOTHING = 50.0  # frames of the average covariance in each


@dataclass(frozen=True)
class Ubm:
    weights: Array
    means: Array
    covariances: Array

    @cached_property
    def _linear(self) -> Array:
        """A weighted log likelihood is a column of this times the upper triangle of outer([x, 1], [x, 1])."""
        size, dimension = self.means.shape
        centre = np.concatenate([np.tile(np.eye(dimension), (size, 1, 1)), -self.means[:, :, None]], axis=2)
        form = -0.5 * centre.mT @ np.linalg.solve(self.covariances, centre)
        form[:, -1, -1] += np.log(self.weights) - 0.5 * np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        rows, columns = np.triu_indices(dimension + 1)
        return np.asarray((form[:, rows, columns] * (1 + (rows != columns))).T, np.float32, order="C")

    def score_blocks(self, frames: Array) -> Iterator[Array]:
        """Weighted log likelihoods [frames, Gaussians]."""
        return (products.T @ self._linear for _, products in upper_products(with_ones(frames)))

    def select(self, frames: Array, count: int) -> Array:
        """The best `count` Gaussians for each frame, in no order."""
        best = [np.argpartition(block, -count, axis=1)[:, -count:] for block in self.score_blocks(frames)]
        return np.concatenate(best, dtype=np.int16)


def train_ubm(frames: Array, size: int, iterations: int, jobs: Jobs) -> Ubm:
    """Diagonal Gaussians are doubled until there are `size`, or as many as the frames allow, and then made full."""
    diagonal = _diagonal(np.ascontiguousarray(frames[:: max(1, len(frames) // (_DIAGONAL_FRAMES * size))]), size, jobs)
    ubm = Ubm(diagonal.weights, diagonal.means, diagonal.variances[:, None] * np.eye(frames.shape[1]))
    for _ in range(iterations):
        ubm = improve(ubm, frames, jobs)
    return ubm


def improve(ubm: Ubm, frames: Array, jobs: Jobs, smoothing: float = _SMOOTHING) -> Ubm:
    """One step of EM."""

    def job(part: Array) -> tuple[Array]:
        posteriors = softmax(np.concatenate(list(ubm.score_blocks(part))), axis=1)
        return (weighted_scatters(with_ones(part), posteriors * (posteriors > 1e-5)),)

    (moments,) = jobs.sum(job, _shards(frames))
    moments = moments[moments[:, -1, -1] >= 1]
    counts, means = moments[:, -1, -1], moments[:, -1, :-1] / moments[:, -1, -1:]
    scatters = moments[:, :-1, :-1] - counts[:, None, None] * means[:, :, None] * means[:, None]
    return Ubm(counts / counts.sum(), means, smoothed_covariances(scatters, counts, smoothing))


def smoothed_covariances(scatters: Array, counts: Array, smoothing: float) -> Array:
    """Each with `smoothing` frames of the average."""
    average = scatters.sum(0) / counts.sum()
    floor = 1e-4 * np.trace(average) / len(average) * np.eye(len(average))
    return np.asarray((scatters + smoothing * average) / (counts[:, None, None] + smoothing) + floor)


def _shards(frames: Array) -> list[Array]:
    return np.split(frames, range(_SHARD, len(frames), _SHARD))


def _diagonal(frames: Array, size: int, jobs: Jobs) -> Mixtures:
    def step(mixtures: Mixtures) -> Mixtures:
        moments, _ = jobs.sum(lambda part: mixtures.statistics(part, np.zeros(len(part), np.int32)), _shards(frames))
        return estimate(moments, mixtures.owner, _SMOOTHING / 10)[0]

    mixtures = Mixtures(np.array([0, 1]), np.ones(1), *(each(frames, 0, float)[None] for each in (np.mean, np.var)))
    for doubling in range(size.bit_length() + 1):
        mixtures = grow(step(mixtures), np.array([len(frames)]), size, doubling)
        for _ in range(3):
            mixtures = step(mixtures)
    return mixtures
