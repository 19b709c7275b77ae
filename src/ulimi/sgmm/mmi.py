"""Boosted MMI for SGMMs. The vectors and mean projections follow the gradient, over both sides' curvature."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import load_features
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.sequence.climb import Foothold, climb
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Denominators
from ulimi.sequence.mmi import mmi_pass
from ulimi.sgmm.estimate import damped, in_chunks, mean_curvature, mean_terms, solve, vector_terms
from ulimi.sgmm.heard import Statistics
from ulimi.sgmm.model import Sgmm
from ulimi.sgmm.subspace import Subspace
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings

_RATE = 0.5  # each of the two updates would take a whole step if the other stood still
_MEAN_SMOOTHING = 10  # a mean projection is held back by this many times a vector's frames


def train_sgmm_mmi(features: Path, previous: Path, denominators: Path, out: Path, settings: Settings,
                   jobs: Jobs) -> None:  # fmt: skip
    utterances, start = load_features(features, "train"), Sgmm.load(ModelFile.read(previous / MODEL))
    start.check(utterances)
    shifts, criteria = start.speaker_shifts(utterances, jobs), Criteria.of(start, settings)

    def survey(file: ModelFile, iteration: int, is_last: bool) -> Foothold:
        model = Sgmm.load(file)
        found = mmi_pass(
            Denominators(denominators, utterances, model.hmms),
            lambda index: model.hear(utterances, index, shifts[utterances.speakers[index]]),
            None if is_last else lambda: Statistics.zeros(model.subspace), criteria, settings["sgmm_mmi.boost"], jobs,
        )  # fmt: skip

        def step(size: float) -> Sgmm:
            sides, smoothing = (
                (Statistics(*found.numerator), Statistics(*found.denominator)),
                settings["sgmm_mmi.smoothing"],
            )
            return replace(model, subspace=discriminate(model.subspace, *sides, smoothing, size, jobs))

        return Foothold(found.objective, step)

    climb(previous / MODEL, survey, settings["sgmm_mmi.iterations"], out, jobs)


def discriminate(subspace: Subspace, numerator: Statistics, denominator: Statistics, smoothing: float, size: float,
                 jobs: Jobs) -> Subspace:  # fmt: skip
    counts = numerator.counts + denominator.counts + 1e-10
    precision = smoothing * mean_curvature(subspace, counts)

    def job(rows: slice) -> Array:
        (up, *ours), (down, *theirs) = (vector_terms(subspace, side, rows) for side in (numerator, denominator))
        return solve(sum([*ours, *theirs], precision), up - down)

    vector_steps = np.concatenate(list(jobs.map(job, in_chunks(subspace))))
    (up, ours), (down, theirs) = (mean_terms(subspace, side) for side in (numerator, denominator))
    mean_steps = np.linalg.solve(damped(ours + theirs, counts, _MEAN_SMOOTHING * smoothing), (up - down).mT).mT
    return replace(
        subspace,
        vectors=subspace.vectors + _RATE * size * vector_steps,
        mean_projections=subspace.mean_projections + _RATE * size * mean_steps,
    )
