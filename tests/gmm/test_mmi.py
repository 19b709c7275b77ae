from dataclasses import replace

import numpy as np
import pytest
from helpers import slope
from world import stored_denominator

from ulimi.gmm.mixtures import Mixtures
from ulimi.gmm.mmi import HeardByGmm, extended_baum_welch
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.mmi import mmi_pass
from ulimi.stages.jobs import Jobs


def random_mixtures(random, pdfs):
    weights = random.dirichlet([5, 5], pdfs).ravel()
    shape = (2 * pdfs, 3)
    return Mixtures(np.arange(pdfs + 1) * 2, weights, random.normal(size=shape) / 2, random.uniform(0.7, 1.5, shape))


@pytest.fixture
def problem(tmp_path):
    """Mixtures, and a function from any such to their pass over one lattice."""
    world, stored = stored_denominator(tmp_path, 60)
    frames, criteria = world.random.normal(size=(60, 3)).astype("f4"), Criteria(world.unit_of_pdf, 0.5)

    def measure(mixtures):
        heard = HeardByGmm(mixtures, frames)
        return mmi_pass(stored, lambda _: heard, lambda: [mixtures.no_moments()], criteria, 0.1, Jobs())

    return random_mixtures(world.random, len(world.unit_of_pdf)), measure


def test_the_statistics_give_the_objectives_gradient(problem):
    mixtures, measure = problem
    found = measure(mixtures)
    moments = found.numerator[0] - found.denominator[0]
    gradient = 0.5 / 60 * (moments[:, 1:4] - moments[:, :1] * mixtures.means) / mixtures.variances
    way = np.sign(gradient)
    measured = slope(lambda means: measure(replace(mixtures, means=means)).objective, mixtures.means, way, 0.01)
    assert measured == pytest.approx((gradient * way).sum(), rel=0.02)


def test_every_update_raises_the_objective(problem):
    (mixtures, measure), objectives = problem, []
    for _ in range(5):
        found = measure(mixtures)
        objectives.append(found.objective)
        mixtures = extended_baum_welch(mixtures, found.numerator[0], found.denominator[0], 5)
    assert (np.diff(objectives) > 0).all()


def test_the_update_is_that_of_the_pooled_moments_and_keeps_variances_positive():
    random = np.random.default_rng(0)
    old = random_mixtures(random, 20)

    def moments(count, means, variances):
        return count * np.column_stack([np.ones(len(means)), means, variances + means**2])

    numerator = moments(30, old.means + 0.3, old.variances)
    denominator = moments(10, old.means - 0.2, old.variances)
    new = extended_baum_welch(old, numerator, denominator, 100)
    pooled = numerator - denominator + moments(100 + 2 * 10, old.means, old.variances)
    assert moments(140, new.means, new.variances) == pytest.approx(pooled)

    new = extended_baum_welch(old, 0 * numerator, moments(500, old.means + 9, 50 * old.variances), 1)
    assert (new.variances > 0).all()
    assert np.bincount(new.owner, new.weights) == pytest.approx(1)
