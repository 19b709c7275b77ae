"""Diagonal Gaussian mixtures, one for each pdf: scoring frames, and gathering statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ulimi.arrays import Array, gather_rows, row_of_each
from ulimi.kernels import vector_kernel

_BLOCK = 256  # frames scored by one matrix product
_LANES = 32  # numbers that a vectorised loop takes at a time
_NEGLIGIBLE = 1e-3  # a Gaussian's share of a frame, relative to the best one's


@dataclass(frozen=True)
class Mixtures:
    """Pdf p has the Gaussians offsets[p] to offsets[p + 1]."""

    offsets: Array
    weights: Array
    means: Array
    variances: Array

    @property
    def pdfs(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def owner(self) -> Array:
        return row_of_each(self.offsets)

    @cached_property
    def _linear(self) -> Array:
        """A Gaussian's weighted log likelihood is its row here times [1, x, x squared]."""
        scaled = self.means / self.variances
        constant = np.log(self.weights) - 0.5 * (np.log(2 * np.pi * self.variances) + self.means * scaled).sum(1)
        return padded(np.column_stack([constant, scaled, -0.5 / self.variances]))

    def score_blocks(self, frames: Array, pdfs: Array | None = None) -> Iterator[Array]:
        """Log likelihoods [frames, pdfs], a few seconds at a time."""
        linear, offsets = self._linear[:, : 1 + 2 * frames.shape[1]], self.offsets
        if pdfs is not None:
            chosen, offsets = gather_rows(offsets, pdfs)
            linear = linear[chosen]
        powers = np.concatenate([np.ones((len(frames), 1), np.float32), frames, frames * frames], axis=1)
        for start in range(0, len(frames), _BLOCK):
            yield log_sum_rows(linear @ powers[start : start + _BLOCK].T, offsets).T

    def scores(self, frames: Array, pdfs: Array | None = None) -> Array:
        scores = np.empty((len(frames), self.pdfs if pdfs is None else len(pdfs)), np.float32)
        for index, block in enumerate(self.score_blocks(frames, pdfs)):
            scores[index * _BLOCK : (index + 1) * _BLOCK] = block
        return scores

    def statistics(self, frames: Array, pdfs: Array, summed: Array | None = None) -> tuple[Array, Array]:
        """Each Gaussian's moments [count, sums, sums of squares], and the total log likelihood.

        Frames whose pdf is negative are skipped. If given, `summed` is added up in place of `frames`.
        """
        moments, at = self.no_moments(), np.flatnonzero(pdfs >= 0)
        total = self.accumulate(frames, at, pdfs[at], np.ones(len(at), np.float32), moments, summed)
        return moments[:, : 1 + 2 * frames.shape[1]], np.array(total)

    def no_moments(self) -> Array:
        """Zeros for `accumulate`, with columns to spare."""
        return np.zeros(self._linear.shape)

    def accumulate(self, frames: Array, at: Array, pdfs: Array, weights: Array, moments: Array,
                   summed: Array | None = None) -> float:  # fmt: skip
        """Add frame at[i] to the Gaussians of pdfs[i], with weights[i]. Returns the total log likelihood."""
        summed = frames if summed is None else summed
        return _accumulate(self._linear, self.offsets, frames, summed, at, pdfs, weights, moments)

    def cell_scores(self, frames: Array, at: Array, pdfs: Array) -> Array:
        """The log likelihood of frame at[i] under pdfs[i]."""
        return _cell_scores(self._linear, self.offsets, frames, at, pdfs)

    def expectations(self, frames: Array, pdfs: Array) -> tuple[Array, Array]:
        """For each frame, mean / variance and 1 / variance, averaged over its pdf's Gaussians by posterior."""
        averages = np.zeros((len(frames), self._linear.shape[1]), np.float32)
        _average(self._linear, self.offsets, frames, pdfs, averages)
        dimension = frames.shape[1]
        return averages[:, 1 : 1 + dimension], -2 * averages[:, 1 + dimension : 1 + 2 * dimension]


def log_sum_rows(values: Array, offsets: Array) -> Array:
    """Row p is the log of the sum of the exponentials of the rows offsets[p] to offsets[p + 1]."""
    top, total = np.empty((2, len(offsets) - 1, values.shape[1]), np.float32)
    _sum_exponentials(values, offsets, top, total)
    top += np.log(total, out=total)
    return np.asarray(top)


def padded(rows: Array) -> Array:
    """Float32, with zeros after the last axis so that loops over it are wholly vectorised."""
    return np.pad(rows.astype(np.float32), [(0, 0)] * (rows.ndim - 1) + [(0, -rows.shape[-1] % _LANES)])


@vector_kernel
def _exp(x: Any) -> Any:
    """exp(x) for x <= 0, to 1e-4 absolute, in arithmetic that vectorises."""
    small: Any = max(x, np.float32(-20)) * np.float32(1 / 64)
    power = np.float32(1) + small * (np.float32(1) + small * (np.float32(0.5) + small * np.float32(1 / 6)))
    for _ in range(6):
        power *= power
    return power


@vector_kernel
def _sum_exponentials(gaussians: Array, offsets: Array, top: Array, total: Array) -> None:
    """From gaussians [G, T], each pdf's largest value, top [P, T], and its sum of exp(value - top)."""
    for pdf in range(len(offsets) - 1):
        high, summed = top[pdf], total[pdf]
        for t in range(len(high)):
            high[t], summed[t] = gaussians[offsets[pdf], t], 0
        for gaussian in range(offsets[pdf] + 1, offsets[pdf + 1]):
            row = gaussians[gaussian]
            for t in range(len(high)):
                high[t] = max(high[t], row[t])
        for gaussian in range(offsets[pdf], offsets[pdf + 1]):
            row = gaussians[gaussian]
            for t in range(len(high)):
                summed[t] += _exp(row[t] - high[t])


@vector_kernel
def _powers(frames: Array, t: int, powers: Array) -> None:
    dimension = frames.shape[1]
    powers[0] = 1
    for d in range(dimension):
        powers[1 + d] = frames[t, d]
    for d in range(dimension):
        powers[1 + dimension + d] = frames[t, d] * frames[t, d]


@vector_kernel
def _posteriors(linear: Array, first: int, last: int, powers: Array, shares: Array) -> float:
    """Write the posteriors of the Gaussians first to last into shares [G], and return the log likelihood."""
    for gaussian in range(first, last):
        value = np.float32(0)
        for d in range(len(powers)):
            value += linear[gaussian, d] * powers[d]
        shares[gaussian] = value
    return to_shares(shares, first, last)


@vector_kernel
def to_shares(shares: Array, first: int, last: int) -> float:
    """Turn the log likelihoods first to last into posteriors, and return the log of their sum."""
    top, total = np.float32(-1e30), np.float32(0)
    for gaussian in range(first, last):
        top = max(top, shares[gaussian])
    for gaussian in range(first, last):
        share = _exp(shares[gaussian] - top)
        shares[gaussian] = share if share > _NEGLIGIBLE else np.float32(0)
        total += shares[gaussian]
    for gaussian in range(first, last):
        shares[gaussian] /= total
    return top + np.log(total)


@vector_kernel
def _accumulate(linear: Array, offsets: Array, frames: Array, summed: Array, at: Array, pdfs: Array, weights: Array,
                moments: Array) -> float:  # fmt: skip
    """linear and moments [G, padded]; frames and summed [T, D]; at, pdfs and weights [cells]."""
    powers, shares, total = np.zeros(linear.shape[1], np.float32), np.zeros(len(linear), np.float32), 0.0
    for cell in range(len(at)):
        first, last = offsets[pdfs[cell]], offsets[pdfs[cell] + 1]
        _powers(frames, at[cell], powers)
        total += _posteriors(linear, first, last, powers, shares)
        _powers(summed, at[cell], powers)
        for gaussian in range(first, last):
            share = shares[gaussian] * weights[cell]
            if share > 0:
                for d in range(len(powers)):
                    moments[gaussian, d] += share * powers[d]
    return total


@vector_kernel
def _cell_scores(linear: Array, offsets: Array, frames: Array, at: Array, pdfs: Array) -> Array:
    """linear [G, padded]; frames [T, D]; at and pdfs [cells]."""
    powers, shares = np.zeros((len(frames), linear.shape[1]), np.float32), np.zeros(len(linear), np.float32)
    for t in range(len(frames)):
        _powers(frames, t, powers[t])
    scores = np.empty(len(at), np.float32)
    for cell in range(len(at)):
        scores[cell] = _posteriors(linear, offsets[pdfs[cell]], offsets[pdfs[cell] + 1], powers[at[cell]], shares)
    return scores


@vector_kernel
def _average(linear: Array, offsets: Array, frames: Array, pdfs: Array, averages: Array) -> None:
    """linear [G, padded]; frames [T, D]; pdfs [T]; averages [T, padded]."""
    powers, shares = np.zeros(linear.shape[1], np.float32), np.zeros(len(linear), np.float32)
    for t in range(len(frames)):
        first, last = offsets[pdfs[t]], offsets[pdfs[t] + 1]
        _powers(frames, t, powers)
        _posteriors(linear, first, last, powers, shares)
        for gaussian in range(first, last):
            share = shares[gaussian]
            if share > 0:
                for d in range(len(powers)):
                    averages[t, d] += share * linear[gaussian, d]
