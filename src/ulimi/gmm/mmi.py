"""Boosted MMI for GMMs, by extended Baum-Welch (Povey, 2003, chapter 4)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import load_features
from ulimi.gmm.mixtures import Mixtures
from ulimi.gmm.model import Model
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.sequence.climb import Foothold, climb
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Cells, Denominators
from ulimi.sequence.mmi import mmi_pass
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings

_E = 2.0  # a Gaussian is held back by this many times its denominator count
_WEIGHT_SMOOTHING, _WEIGHT_ROUNDS = 10.0, 50


class HeardByGmm(NamedTuple):
    mixtures: Mixtures
    frames: Array

    def cell_scores(self, cells: Cells) -> Array:
        return self.mixtures.cell_scores(self.frames, *cells)

    def accumulate(self, cells: Cells, weights: Array, statistics: Sequence[Array]) -> None:
        self.mixtures.accumulate(self.frames, *cells, weights, statistics[0])


def train_mmi(features: Path, previous: Path, denominators: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    utterances = load_features(features, "train")

    def survey(file: ModelFile, iteration: int, is_last: bool) -> Foothold:
        model = Model.load(file)
        model.check(utterances)
        mixtures, criteria = model.mixtures, Criteria.of(model, settings)
        found = mmi_pass(
            Denominators(denominators, utterances, model.hmms),
            lambda index: HeardByGmm(mixtures, model.frontend(utterances[index])),
            None if is_last else lambda: [mixtures.no_moments()], criteria, settings["mmi.boost"], jobs,
        )  # fmt: skip

        def step(size: float) -> Model:
            moments = found.numerator[0], found.denominator[0]
            return replace(model, mixtures=extended_baum_welch(mixtures, *moments, settings["mmi.smoothing"], size))

        return Foothold(found.objective, step)

    climb(previous / MODEL, survey, settings["mmi.iterations"], out, jobs)


def extended_baum_welch(mixtures: Mixtures, numerator: Array, denominator: Array, smoothing: float,
                        size: float = 1.0) -> Mixtures:  # fmt: skip
    """Each Gaussian is estimated from the difference of its moments, and enough frames drawn from itself.

    Those are `smoothing` more than _E times its denominator count, and twice what keeps its variances positive.
    """
    means, variances = mixtures.means, mixtures.variances
    dimension, difference = means.shape[1], numerator - denominator
    count, sums, squares = np.split(difference[:, : 1 + 2 * dimension], [1, 1 + dimension], axis=1)
    shift = sums - count * means  # moments about the old mean
    spread = squares - 2 * sums * means + count * means**2
    # With d frames added, the new variance is (spread + d variances) / (count + d) - (shift / (count + d)) squared.
    middle = (spread / variances + count) / 2
    root = np.sqrt((spread / variances - count) ** 2 / 4 + shift**2 / variances) - middle
    added = np.maximum(_E * denominator[:, :1] + smoothing, 2 * root.max(1, keepdims=True)) / size
    moved = shift / (count + added)
    return replace(
        mixtures,
        weights=_weights(mixtures, numerator[:, 0], denominator[:, 0], size),
        means=means + moved,
        variances=(spread + added * variances) / (count + added) - moved**2,
    )


def _weights(mixtures: Mixtures, numerator: Array, denominator: Array, size: float) -> Array:
    """Maximise the sum of numerator log w - denominator w / old w."""
    old, owner = mixtures.weights, mixtures.owner
    slope = denominator / old
    slack, weights = np.maximum.reduceat(slope, mixtures.offsets[:-1])[owner] - slope, old
    for _ in range(_WEIGHT_ROUNDS):
        weights = numerator + _WEIGHT_SMOOTHING * old + slack * weights
        weights /= np.bincount(owner, weights)[owner]
    return np.asarray(old + size * (weights - old))
