"""Transcribing speech with a CTC system, and adding what it is surest of to the training data."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from ulimi.corpus.features import load_features
from ulimi.corpus.manifest import SPLITS, UNTRANSCRIBED, hours_of, read_split, write_corpus
from ulimi.decode.decoder import Decoders
from ulimi.decode.risk import consensus
from ulimi.decode.vocabulary import load_vocabulary
from ulimi.errors import UlimiError
from ulimi.hmm.letters import Letters
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.scoring.combine import opinion_of
from ulimi.scoring.referee import chosen_weights, dev_errors
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.systems.decoding import for_subwords, search_options
from ulimi.text.tsv import write_tsv

log = logging.getLogger(__name__)


def label_speech(data: Path, speech: Path, letters: Path, lm: Path, scores: Path, subwords: Path | None,
                 subword_scores: Path | None, out: Path, settings: Settings, jobs: Jobs) -> None:  # fmt: skip
    """Decode with words or subwords, whichever was better on dev. labels.tsv has every piece, the surest first.

    A piece's confidence is the mean of its words', times the share of its letters that the network hears unaided.
    """
    if subwords and subword_scores and dev_errors(subword_scores) < dev_errors(scores):
        lm, scores, settings = subwords, subword_scores, for_subwords(settings)
    model, features = Letters.load(ModelFile.read(letters / MODEL)), load_features(letters, UNTRANSCRIBED)
    vocabulary, weights = load_vocabulary(lm, lm, model), chosen_weights(scores)
    decoders, listener = Decoders(vocabulary.space, search_options(model, settings)), model.listen(features, jobs)

    def transcribe(index: int) -> tuple[float, str]:
        lattice = decoders.decode(listener(index), features.frame_shift)
        opinion = opinion_of(features.ids[index], lattice, vocabulary.tokens, weights, settings)
        words = consensus(opinion.beliefs, opinion.best)
        text, unaided = " ".join(word for word, _ in words), " ".join(model.greedy_words(features[index]))
        belief = sum(confidence for _, confidence in words) / max(len(words), 1)
        return belief * Levenshtein.normalized_similarity(text, unaided), text

    labels = dict(zip(features.ids, jobs.spread(transcribe, range(len(features.ids)), "transcribing"), strict=True))
    pieces = sorted(read_split(speech, UNTRANSCRIBED), key=lambda each: -labels[each.id][0])
    spoken = [replace(each, text=labels[each.id][1], custom={"labelled_by": "model"}) for each in pieces]
    spoken = [each for each in spoken if each.text]
    if not spoken:
        raise UlimiError("the model hears no word in self_training.audio")
    ends = np.cumsum([each.seconds for each in spoken])
    kept = spoken[: 1 + np.searchsorted(ends, settings["self_training.share"] * ends[-1])]
    log.info("keeping %.2f h, down to a confidence of %.2f", hours_of(kept), labels[kept[-1].id][0])
    chosen = {each.id for each in kept}
    rows = ((each.id, f"{labels[each.id][0]:.3f}", "yes" if each.id in chosen else "no", labels[each.id][1])
            for each in pieces)  # fmt: skip
    write_tsv(out / "labels.tsv", ("utterance", "confidence", "kept", "model's transcript"), rows)
    corpus = {split: read_split(data, split) for split in SPLITS}
    write_corpus(out, {**corpus, "train": corpus["train"] + kept})
