import itertools

import numpy as np
import pytest
from helpers import random_tree

from ulimi.hmm.align import align, flat_alignment
from ulimi.hmm.graph import expand, transcript_graph
from ulimi.hmm.hmm_set import build_hmm_set
from ulimi.hmm.topology import THREE_STATE
from ulimi.hmm.tree import context_free_tree
from ulimi.hmm.units import Entry
from ulimi.hmm.viterbi import viterbi

WORDS = [[Entry(0, (2, 3)), Entry(0, (4,), 0.5)], [Entry(1, (3, 2, 4))]]
MONO = build_hmm_set(THREE_STATE, context_free_tree(np.arange(15).reshape(5, 3)))


def spoken(*units):
    """A scorer for audio that says these units, two frames to a state."""
    pdfs = np.repeat([unit * 3 + state for unit in units for state in range(3)], 2)
    return lambda wanted: np.where(pdfs[:, None] == wanted, 0, -50).astype("f4")


def beams(*widths):
    return {"align.beam": widths[0], "align.retry_beam": widths[-1], "align.lm_weight": 10}


@pytest.mark.parametrize("seed", range(4))
def test_viterbi_agrees_with_a_dense_dynamic_programme(seed):
    random, tree, phones = np.random.default_rng(seed), random_tree(5, 3, 60, seed), transcript_graph(WORDS)
    hmms = build_hmm_set(THREE_STATE, tree).with_loops(random.uniform(0.2, 0.8, tree.pdfs))
    graph = expand(phones, hmms.find(*phones.context.T), hmms)
    scores = random.normal(size=(40, tree.pdfs)).astype("f4")
    dense = np.full((len(graph.pdf),) * 2, np.inf)
    dense[np.repeat(np.arange(len(dense)), np.diff(graph.offsets)), graph.target] = graph.cost
    costs = graph.initial - scores[0, graph.pdf]
    for frame in scores[1:]:
        costs = (costs[:, None] + dense).min(0) - frame[graph.pdf]
    path = viterbi(graph, scores, np.inf)
    found = graph.initial[path[0]] + dense[path[:-1], path[1:]].sum() + graph.final[path[-1]]
    assert found - scores[range(40), graph.pdf[path]].sum() == pytest.approx((costs + graph.final).min(), abs=1e-4)


@pytest.mark.parametrize("units", [(2, 3, 3, 2, 4), (0, 4, 0, 3, 2, 4, 0), (0, 4, 3, 2, 4)])
def test_alignment_chooses_pronunciation_and_pauses_and_knows_the_neighbours(units):
    rows = align(transcript_graph(WORDS), MONO, spoken(*units), beams(10))
    found = [context for context, _ in itertools.groupby((left, phone // 4, right) for left, phone, right, _ in rows)]
    assert found == list(zip((0, *units), units, (*units[1:], 0), strict=False))


def test_a_wider_beam_is_tried_when_the_first_fails():
    graph, cut_short = transcript_graph(WORDS), spoken(0, 2, 3, 3)
    assert align(graph, MONO, cut_short, beams(2)) is None
    assert align(graph, MONO, cut_short, beams(2, 200))[-1, 1] // 4 == 4


def test_fewer_frames_than_states_cannot_be_aligned():
    assert align(transcript_graph(WORDS), MONO, spoken(4), beams(np.inf)) is None
    assert flat_alignment(WORDS, np.ones(14), 3) is None


def test_a_flat_start_gives_the_quiet_edges_to_silence():
    rows = flat_alignment(WORDS, np.repeat([0, 9, 0], [20, 15, 10]), 3)
    assert (rows[:, 1] // 4).tolist() == [0] * 20 + [2] * 3 + [3] * 6 + [2] * 3 + [4] * 3 + [0] * 10
