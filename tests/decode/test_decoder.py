"""The decoder against enumeration: every token sequence, aligned by force and scored from the ARPA definition."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import sentence_cost
from world import WIDE, World, path_cost

from ulimi.decode.decoder import Decoder
from ulimi.decode.lattice import lattice_files, load_lattices, save_lattices
from ulimi.hmm.topology import CTC, ONE_FRAME


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("frames", "options"),
    [
        (14, {}),
        (14, {"order": 1}),
        (14, {"order": 5}),
        (14, {"subwords": True}),
        (4, {"topology": ONE_FRAME}),
        (4, {"topology": CTC}),
    ],
)
def test_the_best_path_is_the_best_of_all_sentences(seed, frames, options):
    world = World(seed, **options)
    scores = world.scores(frames)
    lattice = Decoder(world.space, WIDE).decode([scores], 0.01)
    best = world.enumerate(scores)
    words = [world.words[token] for token in lattice.best_tokens(WIDE.lm_weight, WIDE.penalty)]
    assert path_cost(lattice.best_path(WIDE.lm_weight, WIDE.penalty)) == pytest.approx(best, abs=1e-3)
    assert world.cost(words, scores) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", [{}, {"subwords": True}, {"topology": ONE_FRAME}, {"topology": CTC}])
def test_any_path_of_a_longer_lattice_has_exact_costs_and_times(seed, options):
    world = World(seed, **options)
    scores = world.scores(120)
    lattice = Decoder(world.space, WIDE).decode(np.array_split(scores, 7), 0.03)
    for weight in (0.7, 2, 5):
        path = lattice.best_path(weight, WIDE.penalty)
        words = [world.words[token] for token in path["token"] if token >= 0]
        assert path["lm"].sum() == pytest.approx(sentence_cost(world.table, words), abs=1e-3)
        assert path_cost(path, weight) >= world.cost(words, scores, weight) - 1e-2
        assert (lattice.frames[path["source"][0]], lattice.frames[path["target"][-1]]) == (0, 120)
        if weight == WIDE.lm_weight:
            assert path_cost(path) == pytest.approx(world.cost(words, scores), abs=1e-2)


def test_a_lattice_holds_the_winners_under_nearby_weights():
    world, changed = World(0), 0
    for _ in range(10):
        scores = world.scores(60)
        lattice = Decoder(world.space, WIDE).decode([scores], 0.01)
        direct = Decoder(world.space, replace(WIDE, lm_weight=3)).decode([scores], 0.01)
        assert path_cost(lattice.best_path(3, 0.3), 3) == pytest.approx(path_cost(direct.best_path(3, 0.3), 3), abs=0.2)
        changed += lattice.best_tokens(3, 0.3) != lattice.best_tokens(2, 0.3)
    assert changed


def test_an_arc_gives_its_frames_pdfs():
    world = World(0, CTC)
    said = [0, 2, 2, 3, 0, 3, 0, 0]  # e: the blank keeps the two 3s apart
    scores = np.where(np.array(said)[:, None] == range(5), 0, -30).astype("f4")
    lattice = Decoder(world.space, WIDE).decode([scores], 0.02)
    path = lattice.best_path(2)
    assert [world.words[token] for token in lattice.best_tokens(2)] == ["e"]
    _, _, pdfs, starts, ends = replace(lattice, arcs=path).state_runs(world.hmms, scores)
    order = np.argsort(starts)
    assert np.repeat(pdfs[order], (ends - starts)[order]).tolist() == said


def test_a_long_utterance_is_right_after_the_trace_has_been_pruned_many_times():
    world = World(1)
    scores, decoder = world.scores(12000) / 2, Decoder(world.space, replace(WIDE, max_active=1000))
    path = decoder.decode([scores], 0.01).best_path(WIDE.lm_weight, WIDE.penalty)
    words = [world.words[token] for token in path["token"] if token >= 0]
    assert path["lm"].sum() == pytest.approx(sentence_cost(world.table, words), rel=1e-5)
    short = scores[:50]
    assert decoder.decode([short], 0.01).best_tokens(2) == Decoder(world.space, WIDE).decode([short], 0.01).best_tokens(
        2
    )


@pytest.mark.parametrize("frames", [0, 1, 2])
def test_audio_too_short_for_any_phone_gives_a_lattice_all_the_same(frames):
    world = World(0)
    lattice = Decoder(world.space, WIDE).decode([world.scores(frames)], 0.01)
    assert lattice.frames[-1] == frames
    assert len(lattice.best_tokens(2)) <= 1


def test_lattices_survive_a_round_trip(tmp_path):
    world = World(0)
    lattices = {key: Decoder(world.space, WIDE).decode([world.scores(30)], 0.01) for key in "xy"}
    save_lattices(tmp_path, "dev", 0, lattices)
    loaded = dict(load_lattices(*lattice_files(tmp_path, "dev")))
    assert all(
        (loaded[key].arcs == each.arcs).all() and (loaded[key].frames == each.frames).all()
        for key, each in lattices.items()
    )
