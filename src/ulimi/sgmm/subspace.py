"""An SGMM's parameters. With I Gaussians, D features and J substates whose vectors have S numbers:

    p(x | substate j) = sum over i of softmax(W v[j])[i] * Normal(x; M[i] v[j] + N[i] s, C[i])

where v are `vectors`, M, W and N the mean, weight and speaker projections, C `covariances`, and s the speaker's vector.
A pdf is a mixture of substates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg
from scipy.special import log_softmax

from ulimi.arrays import Array, row_of_each
from ulimi.gmm.mixtures import padded
from ulimi.gmm.transforms import with_ones
from ulimi.sgmm.ubm import Ubm


@dataclass(frozen=True)
class Subspace:
    offsets: Array  # pdf p has the substates offsets[p] to offsets[p + 1]
    weights: Array  # [J]
    vectors: Array  # [J, S]
    mean_projections: Array  # [I, D, S]
    weight_projections: Array  # [I, S]
    speaker_projections: Array  # [I, D, size of a speaker's vector]
    covariances: Array  # [I, D, D]

    @cached_property
    def owner(self) -> Array:
        return row_of_each(self.offsets)

    @cached_property
    def precisions(self) -> Array:
        return np.linalg.inv(self.covariances)

    @cached_property
    def curvatures(self) -> Array:
        """[I, S, S]: what one frame in a Gaussian tells about a vector."""
        return np.asarray(self.mean_projections.mT @ self.precisions @ self.mean_projections)

    @cached_property
    def speaker_tables(self) -> tuple[Array, Array]:
        """For a speaker's vector, what takes a frame to its gradient, and each Gaussian's curvature."""
        scaled = self.speaker_projections.mT @ self.precisions
        return scaled, scaled @ self.speaker_projections

    @cached_property
    def outer(self) -> Array:
        """[J, S * S]: each vector times itself."""
        return outer_products(self.vectors.astype(np.float32))

    @cached_property
    def normalisers(self) -> Array:
        """[I, J]: the part of a weighted log likelihood that does not depend on the frame."""
        lengths = self.curvatures.reshape(len(self.curvatures), -1).astype(np.float32) @ self.outer.T
        volumes = np.linalg.slogdet(2 * np.pi * self.covariances)[1][:, None]
        shares = log_softmax((self.weight_projections @ self.vectors.T).astype(np.float32), axis=0)
        return np.asarray(shares + np.log(self.weights) - 0.5 * (lengths + volumes), np.float32)

    @cached_property
    def extended(self) -> Array:
        """[J, padded]: each vector, and then 1."""
        return padded(with_ones(self.vectors))

    @cached_property
    def projector(self) -> Array:
        """[I, D, padded]: takes a frame to the S numbers that a vector multiplies, a zero, and D whitened ones."""
        gap, whitening = np.zeros_like(self.covariances[:, :, :1]), np.linalg.cholesky(self.precisions)
        return padded(np.concatenate([self.precisions @ self.mean_projections, gap, whitening], axis=2))


def outer_products(rows: Array) -> Array:
    return np.asarray((rows[:, :, None] * rows[:, None]).reshape(len(rows), -1))


def first_subspace(ubm: Ubm, pdfs: int, dimension: int, speaker_dimension: int) -> Subspace:
    """Every pdf is the UBM. A vector's later numbers move all means along the directions that part them best."""
    size, centred = len(ubm.weights), ubm.means - ubm.weights @ ubm.means
    within = np.tensordot(ubm.weights, ubm.covariances, 1)
    directions = within @ scipy.linalg.eigh(centred.T * ubm.weights @ centred, within)[1][:, ::-1]
    directions = np.tile(directions, (size, 1, 1))
    means = np.concatenate([ubm.means[:, :, None], directions[:, :, : dimension - 1]], axis=2)
    first, log_weights = np.eye(1, means.shape[2]), np.log(ubm.weights)[:, None]
    return Subspace(np.arange(pdfs + 1), np.ones(pdfs), first.repeat(pdfs, 0), means,
                    (log_weights - log_weights.mean()) * first, directions[:, :, :speaker_dimension].copy(),
                    ubm.covariances)  # fmt: skip
