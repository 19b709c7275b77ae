"""Ranking training utterances by how badly their transcripts fit, and leaving out the worst."""

import logging
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import Features, load_features
from ulimi.corpus.manifest import SPLITS, read_split, write_corpus
from ulimi.errors import UlimiError
from ulimi.gmm.model import Model, adapted
from ulimi.hmm.align import ALIGNMENT, UNALIGNED, is_speech, pdfs_of
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.hmm.units import NOISE, POSITIONS, SILENCE
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import load_arrays
from ulimi.text.tsv import write_tsv

_SHARD_FRAMES = 30_000
_PRIOR = 10  # utterances that draw a speaker's usual misfit toward everyone's
_WINDOW = 50  # frames, in which the worst place is sought

log = logging.getLogger(__name__)


def clean(data: Path, features: Path, model_folder: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Write the data without the worst, and suspects.tsv, which ranks every training utterance."""
    model, (header, found) = Model.load(ModelFile.read(model_folder / MODEL)), load_arrays(model_folder / ALIGNMENT)
    cepstra, corpus = load_features(features, "train"), {split: read_split(data, split) for split in SPLITS}
    if header["utterances"] != cepstra.ids:
        raise UlimiError(f"{model_folder} was made from other data")
    if unknown := set(settings["clean.keep"]) - set(cepstra.ids):
        raise UlimiError(f"clean.keep: {min(unknown)} is not a training utterance")
    transforms = dict(zip(cepstra.by_speaker(), found["transforms"], strict=False))

    def job(shard: list[tuple[int, Array]]) -> list[tuple[float, float]]:
        return [_misfit(model, adapted(model.frontend, cepstra, transforms, index), rows) for index, rows in shard]

    shards = [
        [(index, found["rows"][cepstra.span_of(index)]) for index in run] for run in cepstra.shards(_SHARD_FRAMES)
    ]
    misfits, places = np.concatenate(list(jobs.spread(job, shards, "ranking"))).T
    oddness = _oddness(misfits, cepstra)
    order, most = np.argsort(-oddness, kind="stable").tolist(), int(settings["clean.most"] * len(oddness))
    worst = {cepstra.ids[index] for index in order[:most] if oddness[index] > settings["clean.threshold"]}
    worst -= set(settings["clean.keep"])
    by_id, rows = {each.id: each for each in corpus["train"]}, []
    for index in order:
        each, is_aligned = by_id[cepstra.ids[index]], np.isfinite(oddness[index])
        times = each.start, each.start + each.seconds, each.start + places[index] * cepstra.frame_shift
        score = f"{max(oddness[index], 0):.1f}" if is_aligned else "does not align"
        rows.append((each.id, score, "left out" if each.id in worst else "kept", each.custom.get("original", each.text),
                     each.audio, *(f"{time:.2f}" for time in times)))  # fmt: skip
    write_tsv(
        out / "suspects.tsv", ("utterance", "misfit", "action", "transcript", "audio", "start", "end", "worst at"), rows
    )
    write_corpus(out, {**corpus, "train": [each for each in corpus["train"] if each.id not in worst]})
    log.info("%d of %d training utterances fit so badly that they are left out; suspects.tsv ranks all",
             len(worst), len(order))  # fmt: skip


def _misfit(model: Model, frames: Array, rows: Array) -> tuple[float, float]:
    """How far the aligned states score below the best ones, on average where either is speech; and the worst frame."""
    if rows[0, 1] == UNALIGNED:
        return np.inf, 0
    pdfs, gaps, best, done = pdfs_of(rows, model.hmms), np.empty(len(rows)), np.empty(len(rows), int), 0
    for scores in model.mixtures.score_blocks(frames):
        span, each = slice(done, done := done + len(scores)), np.arange(len(scores))
        best[span] = scores.argmax(1)
        gaps[span] = scores[each, best[span]] - scores[each, pdfs[span]]
    counts = (is_speech(rows) | (model.tying.unit_of_pdf[best] != SILENCE)) & (rows[:, 1] // POSITIONS != NOISE)
    worst = np.convolve(gaps * counts, np.ones(min(_WINDOW, len(gaps))), "same").argmax()
    return float(gaps[counts].sum() / max(counts.sum(), 1)), float(worst)


def _oddness(misfits: Array, features: Features) -> Array:
    """Robust standard deviations above what is usual for the speaker."""
    is_aligned, excess = np.isfinite(misfits), misfits.copy()
    overall = np.median(misfits[is_aligned])
    for own in features.by_speaker().values():
        theirs = misfits[own][is_aligned[own]]
        excess[own] -= (
            overall + (np.median(theirs) - overall) * len(theirs) / (len(theirs) + _PRIOR) if len(theirs) else 0
        )
    return np.asarray(excess / (1.4826 * np.median(np.abs(excess[is_aligned])) + 1e-6))
