from dataclasses import replace

import numpy as np
import pytest
from helpers import slope
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import multivariate_normal
from world import stored_denominator

from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Cells
from ulimi.sequence.mmi import mmi_pass
from ulimi.sgmm import estimate
from ulimi.sgmm.heard import Heard, Statistics
from ulimi.sgmm.mmi import discriminate
from ulimi.sgmm.speakers import fit_speaker, own_shifts, shifts_of, update_speaker_projections
from ulimi.sgmm.subspace import Subspace, first_subspace
from ulimi.sgmm.ubm import improve, train_ubm
from ulimi.stages.jobs import Jobs

GAUSSIANS, FEATURES, SIZE, PDFS, NOBODY = 4, 5, 3, 12, np.zeros(1)


def known(seed, substates=2, pdfs=PDFS, apart=4):
    random = np.random.default_rng(seed)
    means, roots = random.normal(size=(GAUSSIANS, FEATURES, SIZE)), random.normal(size=(GAUSSIANS, FEATURES, 12))
    means[:, :, 0] *= apart
    vectors = np.column_stack([np.ones(pdfs * substates), random.normal(size=(pdfs * substates, SIZE - 1)) * 0.7])
    return Subspace(
        np.arange(pdfs + 1) * substates, random.dirichlet([5] * substates, pdfs).ravel(), vectors, means,
        random.normal(size=(GAUSSIANS, SIZE)) / 2, random.normal(size=(GAUSSIANS, FEATURES, 1)), roots @ roots.mT / 12,
    )  # fmt: skip


def draw(model, count, seed, speaker=NOBODY):
    """Frames, and the pdf of each."""
    random = np.random.default_rng(seed)
    substates = random.choice(len(model.weights), count, p=model.weights / model.weights.sum())
    vectors = model.vectors[substates]
    gaussians = (vectors @ model.weight_projections.T + random.gumbel(size=(count, GAUSSIANS))).argmax(1)
    means = np.matvec(model.mean_projections[gaussians], vectors) + model.speaker_projections[gaussians] @ speaker
    noise = np.matvec(np.linalg.cholesky(model.covariances)[gaussians], random.normal(size=means.shape))
    return (means + noise).astype("f4"), model.owner[substates].astype("i4")


def hear(model, frames, speaker=NOBODY):
    chosen = np.tile(np.arange(len(model.covariances), dtype="i2"), (len(frames), 1))
    return Heard(model, frames, chosen, shifts_of(model, speaker))


def gather(model, frames, pdfs, speaker=NOBODY):
    """The log likelihood a frame, and the statistics."""
    statistics = Statistics.zeros(model)
    total = hear(model, frames, speaker).accumulate_aligned(pdfs, statistics)
    return total / len(frames), Statistics(*(part.astype(float) for part in statistics))


def iterate(model, frames, pdfs, iteration):
    likelihood, statistics = gather(model, frames, pdfs)
    if iteration % 2:
        model = estimate.update_gaussians(model, statistics, 1e-6)
    else:
        model = estimate.update_vectors(model, statistics, np.zeros(PDFS, int), 1e-6, Jobs())
    return likelihood, estimate.update_weights(model, statistics.counts)


def test_scores_are_those_of_the_definition():
    model, speaker = known(0), np.array([0.8])
    frames, _ = draw(model, 300, 0, speaker)
    chosen = (
        np.random.default_rng(0).permuted(np.tile(np.arange(GAUSSIANS, dtype="i2"), (300, 1)), axis=1)[:, :3].copy()
    )
    parts = np.array([
        [
            np.log(weight) + share + multivariate_normal.logpdf(frames, means @ vector + shift @ speaker, covariance)
            for share, means, shift, covariance in zip(log_softmax(model.weight_projections @ vector),
                                                       model.mean_projections, model.speaker_projections,
                                                       model.covariances, strict=True)
        ]
        for weight, vector in zip(model.weights, model.vectors, strict=True)
    ]).transpose(2, 1, 0)  # fmt: skip
    expected = logsumexp(np.take_along_axis(parts, chosen[:, :, None], 1).reshape(300, 3, PDFS, 2), axis=(1, 3))
    heard, cells = Heard(model, frames, chosen, shifts_of(model, speaker)), Cells(np.arange(300), np.arange(300) % PDFS)
    assert heard.scores() == pytest.approx(expected, abs=5e-3)
    assert heard.scores(np.array([7, 2])) == pytest.approx(expected[:, [7, 2]], abs=5e-3)
    assert heard.cell_scores(cells) == pytest.approx(expected[cells], abs=5e-3)


def test_the_ubm_scores_as_scipy_does_selects_the_best_and_never_gets_worse():
    frames, _ = draw(known(1), 3000, 0)
    ubm, likelihoods = train_ubm(frames, 6, 0, Jobs()), []
    for _ in range(4):
        gaussians = zip(ubm.means, ubm.covariances, strict=True)
        expected = np.column_stack([multivariate_normal.logpdf(frames, *each) for each in gaussians]) + np.log(
            ubm.weights
        )
        assert np.concatenate(list(ubm.score_blocks(frames))) == pytest.approx(expected, abs=2e-3)
        assert (np.sort(ubm.select(frames, 2)) == np.sort(np.argsort(expected)[:, -2:])).mean() > 0.999
        likelihoods.append(logsumexp(expected, axis=1).mean())
        ubm = improve(ubm, frames, Jobs(), smoothing=0)
    assert len(ubm.weights) == 6
    assert (np.diff(likelihoods) > 0).all()


def auxiliary(model, posteriors, frames, pdfs):
    """Straight from the definition. `posteriors` [frames, substates of the pdf, Gaussians] come from `joint`."""
    return (posteriors * joint(model, frames, pdfs)).sum()


def joint(model, frames, pdfs):
    own = model.offsets[pdfs, None] + np.arange(2)
    gaps = frames[:, None, None] - np.einsum("ids,tms->tmid", model.mean_projections, model.vectors[own])
    distances = np.einsum("tmid,ide,tmie->tmi", gaps, model.precisions, gaps)
    shares = np.log(model.weights[own, None]) + log_softmax(model.vectors[own] @ model.weight_projections.T, axis=2)
    return shares - (distances + np.linalg.slogdet(2 * np.pi * model.covariances)[1]) / 2


@pytest.mark.parametrize("seed", range(3))
def test_no_update_lowers_the_auxiliary_function_or_the_likelihood(seed):
    (frames, pdfs), model, likelihoods = draw(known(seed, apart=1), 1500, 0), known(seed + 10, apart=1), []
    for iteration in range(8):
        data = softmax(joint(model, frames, pdfs), axis=(1, 2)), frames, pdfs
        before, (_, statistics) = auxiliary(model, *data), gather(model, frames, pdfs)
        for updated in (
            estimate.update_vectors(model, statistics, np.zeros(PDFS, int), 1e-6, Jobs()),
            estimate.update_gaussians(model, statistics, 1e-6),
            estimate.update_weights(model, statistics.counts),
        ):
            assert auxiliary(updated, *data) > before
        likelihood, model = iterate(model, frames, pdfs, iteration)
        likelihoods.append(likelihood)
    assert (np.diff(likelihoods) > 0).all()


def test_gradients_match_finite_differences():
    (frames, pdfs), model = draw(known(0, apart=1), 400, 0), known(1, apart=1)
    statistics, random = gather(model, frames, pdfs)[1], np.random.default_rng(0)
    gradients = {
        "vectors": estimate.vector_terms(model, statistics, slice(None))[0],
        "mean_projections": model.precisions @ estimate.mean_terms(model, statistics)[0],
    }
    for name, gradient in gradients.items():

        def likelihood(values, name=name):
            return logsumexp(joint(replace(model, **{name: values}), frames, pdfs), axis=(1, 2)).sum()

        way = np.sign(gradient) * random.random(gradient.shape)
        assert slope(likelihood, getattr(model, name), way) == pytest.approx((gradient * way).sum(), rel=2e-3)


def test_a_known_model_is_recovered_from_its_own_frames():
    truth = known(1, substates=1)  # one whose Gaussians the UBM finds; from a wrong start EM stays at a local optimum
    (frames, pdfs), fresh = draw(truth, 20_000, 0), draw(truth, 3000, 1)
    model = first_subspace(train_ubm(frames, GAUSSIANS, 10, Jobs()), PDFS, SIZE, 1)
    for iteration in range(40):
        _, model = iterate(model, frames, pdfs, iteration)
    assert gather(model, *fresh)[0] == pytest.approx(gather(truth, *fresh)[0], abs=0.02)
    # The subspace is known only up to a change of basis, and the Gaussians up to their order.
    means, true_means = (each.mean_projections @ each.vectors.T for each in (model, truth))
    order = [np.abs(means - each).sum((1, 2)).argmin() for each in true_means]
    assert np.abs(means[order] - true_means).mean() < 0.06
    assert model.covariances[order] == pytest.approx(truth.covariances, abs=0.15)
    shares, true_shares = (softmax(each.weight_projections @ each.vectors.T, axis=0) for each in (model, truth))
    assert shares[order] == pytest.approx(true_shares, abs=0.04)


def test_splitting_keeps_the_likelihood_and_then_finds_the_substates():
    truth = known(4)
    frames, pdfs = draw(truth, 8000, 0)
    model = replace(truth, offsets=np.arange(PDFS + 1), weights=np.ones(PDFS), vectors=truth.vectors[::2])
    for _ in range(3):
        _, model = iterate(model, frames, pdfs, 0)
    before, statistics = gather(model, frames, pdfs)
    model = estimate.split_substates(model, statistics.counts, 2 * PDFS, 0)
    assert len(model.weights) == 2 * PDFS
    assert gather(model, frames, pdfs)[0] == pytest.approx(before, abs=0.02)
    for _ in range(20):
        _, model = iterate(model, frames, pdfs, 0)
    assert before + 0.1 < gather(truth, frames, pdfs)[0] < gather(model, frames, pdfs)[0] + 0.03


def test_speaker_vectors_and_their_projections_are_recovered():
    truth, true_vectors = known(5), np.array([[-0.8], [0.3], [0.7]])
    spoken = [draw(truth, 4000, seed, vector) for seed, vector in enumerate(true_vectors)]
    model, vectors, likelihoods = replace(truth, speaker_projections=known(6).speaker_projections), [NOBODY] * 3, []
    for _ in range(5):
        found = [gather(model, *data, vector) for data, vector in zip(spoken, vectors, strict=True)]
        likelihoods.append(sum(likelihood for likelihood, _ in found))
        speakers = [fit_speaker(model, each[1], vector, 0) for each, vector in zip(found, vectors, strict=True)]
        model, vectors = update_speaker_projections(model, speakers, 0), [each.vector for each in speakers]
    assert (np.diff(likelihoods) > -1e-4).all()
    for vector, true_vector in zip(vectors, true_vectors, strict=True):
        assert shifts_of(model, vector) == pytest.approx(shifts_of(truth, true_vector), abs=0.15)


@pytest.mark.parametrize("dimension", [0, 1])
def test_a_speaker_outside_the_subspace_gets_shifts_of_their_own(dimension):
    truth, vector = known(5), np.array([0.3])
    model, nobody = (
        replace(truth, speaker_projections=known(6).speaker_projections[..., :dimension]),
        NOBODY[:dimension],
    )
    speaker = fit_speaker(model, gather(model, *draw(truth, 8000, 0, vector), nobody)[1], nobody)
    wrong = [np.abs(each - shifts_of(truth, vector)).mean() for each in (own_shifts(model, speaker), 0)]
    assert wrong[0] < 0.3 * wrong[1]


def test_every_mmi_update_raises_the_objective(tmp_path):
    world, stored = stored_denominator(tmp_path, 60)
    model, objectives = known(0, pdfs=len(world.unit_of_pdf)), []
    frames, criteria = draw(model, 60, 0)[0], Criteria(world.unit_of_pdf, 0.5)
    for _ in range(5):
        heard, zeros = hear(model, frames), lambda model=model: Statistics.zeros(model)
        objective, *sides = mmi_pass(stored, lambda _, heard=heard: heard, zeros, criteria, 0.1, Jobs())
        objectives.append(objective)
        model = discriminate(model, *(Statistics(*side) for side in sides), 5, 1, Jobs())
    assert (np.diff(objectives) > 0).all()
