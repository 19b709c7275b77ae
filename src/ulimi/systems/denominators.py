"""Aligning the training data, and decoding it with a weak LM to find what competes with each transcript."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from ulimi.decode.decoder import Decoders
from ulimi.decode.network import build_network
from ulimi.decode.space import SearchSpace, build_space
from ulimi.errors import UlimiError
from ulimi.hmm.align import align, pdfs_of
from ulimi.hmm.model import MODEL, AcousticModel
from ulimi.hmm.transcribed import Transcribed
from ulimi.lm.automaton import compile_automaton
from ulimi.lm.kneser_ney import estimate
from ulimi.lm.text import number
from ulimi.lm.trie import Trie
from ulimi.sequence.denominator import Denominator, denominator_of, save_denominators
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.systems.decoding import search_options
from ulimi.systems.families import load_model

_LONGEST = 120  # seconds: all of an utterance's scores are held at once

log = logging.getLogger(__name__)


def make_denominators(data: Path, lexicon: Path, features: Path, model_folder: Path, out: Path, settings: Settings,
                      jobs: Jobs) -> None:  # fmt: skip
    corpus, model = Transcribed(data, lexicon, features, jobs), load_model(model_folder / MODEL)
    utterances = corpus.features
    model.check(utterances)
    if model.tying.units != corpus.units:
        raise UlimiError(f"{model_folder} was trained with other units than those of {lexicon}")
    options = search_options(model, settings, "denominator")
    decoders, listener = Decoders(_unigram_space(corpus, model), options), model.listen(utterances, jobs)
    graphs, hmms = corpus.graphs, model.hmms

    def make(index: int) -> Denominator | None:
        if len(utterances[index]) * utterances.frame_shift > _LONGEST:
            return None
        scores, blocks, done = np.empty((len(utterances[index]), len(model.loops)), np.float32), [], 0
        for block in listener(index):
            blocks.append(scores[done : done + len(block)])
            blocks[-1][:], done = block, done + len(block)
        rows = align(graphs[index], hmms, lambda pdfs: scores.take(pdfs, axis=1), settings)
        if rows is None:
            return None
        lattice = decoders.decode(blocks, utterances.frame_shift)
        return denominator_of(lattice, hmms, scores, pdfs_of(rows, hmms), 1 / options.lm_weight)

    def make_all(shard: list[int]) -> dict[int, Denominator]:
        return {index: each for index in shard if (each := make(index))}

    count = frames = cells = 0
    shards = [[index for index in shard if index not in corpus.left_out] for shard in corpus.shards]
    for place, made in enumerate(jobs.spread(make_all, shards, "decoding train")):
        if made:
            save_denominators(out, place, made, utterances, hmms)
        count, frames = count + len(made), frames + sum(len(each.reference) for each in made.values())
        cells += sum(each.size for each in made.values())
    if not count:
        raise UlimiError(f"sequence training needs utterances that align and last at most {_LONGEST} s; there are none")
    log.info("%.1f competing states a frame", cells / frames - 1)
    if lost := sum(map(len, shards)) - count:
        log.warning("%d utterances do not align or last over %d s, and are left out", lost, _LONGEST)


def _unigram_space(corpus: Transcribed, model: AcousticModel) -> SearchSpace:
    """A stronger LM would know the training sentences, and leave nothing to compete with them."""
    text = number([word for word, _ in transcript] for transcript in corpus.transcripts)
    spoken = dict(pair for transcript in corpus.transcripts for pair in transcript)
    entries = [replace(way, token=token) for token, word in enumerate(text.vocabulary) for way in spoken.get(word, ())]
    lm = compile_automaton(Trie(estimate(text, 1, quiet=True)))
    return build_space(build_network(entries, model.hmms, model.pause), model.hmms, lm)
