from dataclasses import replace

import numpy as np
import pytest
from helpers import slope, utterances
from scipy.special import logsumexp, softmax
from world import WIDE, World, tiny_denominator

from ulimi.errors import UlimiError
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Denominators, save_denominators

SCALE, BOOST = 1 / WIDE.lm_weight, 0.3


def paths(lattice, hmms, scores):
    """Every path's pdf at each frame, and its cost without the scores."""
    segment, *runs = lattice.state_runs(hmms, scores)
    stays = sorted(zip(*runs, strict=True), key=lambda run: run[2])

    def onward(node):
        if node == len(lattice.frames) - 1:
            yield [], 0
        for index in np.flatnonzero(lattice.arcs["source"] == node):
            arc = lattice.arcs[index]
            own = [pdf for owner, pdf, start, end in stays if owner == segment[index] for _ in range(start, end)]
            for pdfs, cost in onward(arc["target"]):
                yield own + pdfs, cost + SCALE * arc["acoustic"] + arc["lm"] + arc["pronunciation"]

    pdfs, costs = map(np.array, zip(*onward(0), strict=True))
    return pdfs, costs + SCALE * scores[range(len(scores)), pdfs].sum(1)


@pytest.mark.parametrize("seed", range(4))
def test_objectives_and_posteriors_match_enumeration_under_new_scores(seed):
    world, old, lattice, denominator = tiny_denominator(seed)
    (pdfs, costs), cells, units = paths(lattice, world.hmms, old), denominator.cells(), world.unit_of_pdf
    assert len(pdfs) > 5
    assert len(set(zip(*cells, strict=True))) == denominator.size
    scores, times, reference = world.scores(len(old)) / 8, np.arange(len(old)), cells.pdfs[denominator.reference]
    assert (cells.frames[denominator.reference] == times).all()
    weights, passes = SCALE * scores[times, pdfs].sum(1) - costs, pdfs[:, cells.frames] == cells.pdfs
    criteria = Criteria(units, SCALE)

    boosted = weights + BOOST * ((units[pdfs] != units[reference]) & (units[pdfs] != 0)).sum(1)
    objective, gradient = criteria.mmi(denominator, cells, scores[cells], BOOST)
    assert objective == pytest.approx(SCALE * scores[times, reference].sum() - logsumexp(boosted), abs=1e-4)
    assert gradient == pytest.approx((cells.pdfs == reference[cells.frames]) - softmax(boosted) @ passes, abs=1e-4)

    right = ((pdfs == reference) | ((units[pdfs] == 0) & (units[reference] == 0))).sum(1)
    assert criteria.smbr(denominator, cells, scores[cells])[0] == pytest.approx(softmax(weights) @ right, abs=1e-4)


@pytest.mark.parametrize(("name", "extra"), [("mmi", [BOOST]), ("smbr", [])])
@pytest.mark.parametrize("seed", range(2))
def test_gradients_match_finite_differences(name, extra, seed):
    world, scores, _, denominator = tiny_denominator(seed, frames=40)
    cells, criterion = denominator.cells(), getattr(Criteria(world.unit_of_pdf, SCALE), name)
    values = scores[cells].astype(float)
    _, gradient = criterion(denominator, cells, values, *extra)
    slopes = [slope(lambda x: criterion(denominator, cells, x, *extra)[0], values, way) for way in np.eye(len(values))]
    assert np.abs(gradient).max() > 0.1
    assert SCALE * gradient == pytest.approx(slopes, abs=1e-6)


def test_a_paths_own_cost_is_its_transitions_and_grammar():
    world, scores, lattice, denominator = tiny_denominator(0)
    segment, owner, pdfs, starts, ends = lattice.state_runs(world.hmms, scores)
    for arc, own, cost in zip(lattice.arcs, segment, denominator.arcs["cost"], strict=True):
        if arc["hmm"] >= 0 and arc["phone"] > 0:
            frames, costs = (ends - starts)[owner == own], world.hmms.costs[arc["hmm"]]
            assert (pdfs[owner == own] == world.hmms.pdfs[arc["hmm"]]).all()
            transitions = sum((frames[state] - 1) * costs[state, state] + costs[state, state + 1] for state in range(3))
            assert cost == pytest.approx(arc["lm"] + arc["pronunciation"] + SCALE * transitions, abs=1e-3)


def test_files_keep_lattices_and_refuse_other_utterances_and_states(tmp_path):
    made, hmms = {index: tiny_denominator(0, frames)[3] for index, frames in ((0, 16), (2, 20))}, World(0).hmms
    save_denominators(tmp_path, 0, made, utterances(16, 5, 20), hmms)
    stored = Denominators(tmp_path, utterances(16, 5, 20), hmms)
    (path,) = stored.files()
    for index, loaded in stored.load(path):
        assert all((one == other).all() for one, other in zip(loaded, made.pop(index), strict=True))
    assert not made
    for change in ({"features": utterances(16, 5)}, {"features": utterances(16, 5, 19)}, {"hmms": World(1).hmms}):
        with pytest.raises(UlimiError, match=r"other (utterances|states)"):
            list(replace(stored, **change).load(path))
