"""Training an SGMM by maximum likelihood, from the alignment of a speaker-adapted GMM."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.errors import UlimiError
from ulimi.hmm.align import UNALIGNED, is_speech, pause_probability
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.hmm.topology import THREE_STATE
from ulimi.hmm.transcribed import Transcribed
from ulimi.sgmm.estimate import split_substates, update_gaussians, update_vectors, update_weights
from ulimi.sgmm.heard import Heard, Statistics
from ulimi.sgmm.model import Sgmm
from ulimi.sgmm.speakers import Speaker, own_shifts, update_speaker_projections
from ulimi.sgmm.subspace import first_subspace
from ulimi.sgmm.ubm import Ubm, train_ubm
from ulimi.stages.jobs import Jobs
from ulimi.stages.output import CHECKPOINT_SECONDS, checkpoint_path
from ulimi.stages.settings import Settings, or_auto
from ulimi.store import scratch_array

_UBM_FRAMES, _UBM_ITERATIONS = 1500, 4  # frames for each Gaussian
_UBM_SILENCE = 0.1  # at most this much for each frame of speech, so that it takes few Gaussians
_SHARD_FRAMES, _COUNTS_A_FRAME = 30_000, 100  # a shard grows with the table of counts that it returns
_SPLITTING = (0.2, 0.7)  # the part of the iterations in which substates are added

log = logging.getLogger(__name__)


def train_sgmm(data: Path, lexicon: Path, features: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    corpus = Transcribed(data, lexicon, features, jobs)
    corpus.alignment = corpus.features.aligned().copy()
    if ModelFile.read(features / MODEL).header["units"] != corpus.units:
        raise UlimiError(f"{features} was aligned with other units than those of {lexicon}")
    hours, checkpoint = corpus.hours, checkpoint_path(out, "model")
    if checkpoint.exists():
        file = ModelFile.read(checkpoint)
        model, done = Sgmm.load(file), int(file.arrays["done"])
        vectors, shifts = file.arrays["vectors"], file.arrays["shifts"]
        corpus.alignment = file.arrays["alignment"]
        log.info("going on from iteration %d", done)
    else:
        model, done = _first_model(corpus, hours, settings), 0
        vectors = np.tile(model.no_speaker, (len(corpus.speakers), 1))
        shifts = np.zeros((len(vectors), *model.ubm.means.shape), np.float32)
    trainer, saved = _Trainer(corpus, model, vectors, shifts, out, settings), time.monotonic()
    substates = or_auto(settings["sgmm.substates"], round(len(model.loops) * np.clip(1.8 * hours**0.2, 1, 4)))
    remaining = range(done + 1, settings["sgmm.iterations"] + 1)
    for iteration in jobs.progress(remaining, len(remaining), "training"):
        trainer.iterate(iteration, substates)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            state = {"alignment": corpus.alignment, "vectors": vectors, "shifts": shifts}
            trainer.model.save(checkpoint, done=np.array(iteration), **state)
            saved = time.monotonic()
    model = replace(trainer.model, pause=pause_probability(corpus.alignment))
    model.save(out / MODEL)
    log.info("%d states, %d substates, %d Gaussians, speaker vectors of %d", len(model.loops),
             len(model.subspace.vectors), len(model.ubm.weights), len(model.no_speaker))  # fmt: skip
    corpus.save_alignment(out)


def _first_model(corpus: Transcribed, hours: float, settings: Settings) -> Sgmm:
    leaves = or_auto(
        settings["sgmm.leaves"], THREE_STATE.states * len(corpus.units) + min(round(1000 * hours**0.6), 9000)
    )
    tying = corpus.tie(leaves, settings["train.leaf_frames"])
    ubm = _ubm(corpus, or_auto(settings["sgmm.gaussians"], int(np.clip(round(180 * hours**0.4), 8, 800))))
    # A few speakers would each get a direction of their own, which tells nothing about the next one.
    speakers = or_auto(settings["sgmm.speaker_dimension"], len(corpus.speakers) // 4)
    subspace = first_subspace(ubm, tying.tree.pdfs, settings["sgmm.dimension"], min(speakers, len(corpus.speakers) - 1))
    selected = min(settings["sgmm.selected"], len(ubm.weights))
    return Sgmm(tying, ubm, subspace, selected, loops=corpus.pdfs_and_loops(tying)[1])


def _ubm(corpus: Transcribed, size: int) -> Ubm:
    def spread(is_wanted: Array, most: float) -> Array:
        wanted = np.flatnonzero(is_wanted)
        return wanted[np.linspace(0, len(wanted), int(min(most, len(wanted))), endpoint=False).astype(np.int64)]

    speaking = is_speech(corpus.alignment)
    speech = spread(speaking, _UBM_FRAMES * size)
    silence = spread(~speaking & (corpus.alignment[:, 1] != UNALIGNED), _UBM_SILENCE * len(speech))
    return train_ubm(corpus.frames[np.sort(np.append(speech, silence))], size, _UBM_ITERATIONS, corpus.jobs)


class _Trainer:
    def __init__(
        self, corpus: Transcribed, model: Sgmm, vectors: Array, shifts: Array, out: Path, settings: Settings
    ) -> None:
        """Each speaker's `vectors` and `shifts` are updated in place."""
        self.corpus, self.model, self.vectors, self.shifts, self.settings = corpus, model, vectors, shifts, settings
        self.place = {speaker: place for place, speaker in enumerate(corpus.speakers)}
        self.pdfs, _ = corpus.pdfs_and_loops(model.tying)
        self.chosen = scratch_array(out, (len(corpus.frames), model.selected), np.int16)

        def select(index: int) -> None:
            self.chosen[corpus.span(index)] = model.ubm.select(corpus.features[index], model.selected)

        corpus.each(select)

    def iterate(self, iteration: int, substates: int) -> None:
        """Odd iterations move the vectors, and even ones the Gaussians."""
        corpus, settings = self.corpus, self.settings
        if iteration in settings["sgmm.realign"]:
            corpus.realign(self.model.hmms, lambda index: self._hear(index).scores, settings)
            self.pdfs, loops = corpus.pdfs_and_loops(self.model.tying)
            self.model = replace(self.model, loops=loops)
        if iteration in settings["sgmm.speakers"]:
            self._adapt()
        statistics, subspace = self._statistics(), self.model.subspace
        if iteration % 2:
            units = self.model.tying.unit_of_pdf
            subspace = update_vectors(subspace, statistics, units, settings["sgmm.vector_smoothing"], corpus.jobs)
        else:
            subspace = update_gaussians(subspace, statistics, settings["sgmm.covariance_smoothing"])
        subspace = update_weights(subspace, statistics.counts)
        first, last = (share * settings["sgmm.iterations"] for share in _SPLITTING)
        if iteration % 2 == 0 and first < iteration < last + 2:
            pdfs, share = len(self.model.loops), min((iteration - first) / (last - first), 1)
            subspace = split_substates(subspace, statistics.counts, round(pdfs + share * (substates - pdfs)), iteration)
        self.model = replace(self.model, subspace=subspace)

    def _hear(self, index: int) -> Heard:
        features = self.corpus.features
        return self.model.hear(features, index, self.shifts[self.place[features.speakers[index]]], self.chosen)

    def _statistics(self) -> Statistics:
        def job(shard: range) -> list[Array]:
            statistics, span = Statistics.zeros(self.model.subspace), self.corpus.span
            total = sum(self._hear(index).accumulate_aligned(self.pdfs[span(index)], statistics) for index in shard)
            return [np.array(total), *statistics]

        frames = max(_SHARD_FRAMES, self.model.subspace.normalisers.size // _COUNTS_A_FRAME)
        total, *parts = self.corpus.jobs.sum(job, self.corpus.features.shards(frames))
        log.debug("%d substates, log likelihood %.3f a frame", len(parts[1]), total / parts[0].sum())
        return Statistics(*parts)

    def _adapt(self) -> None:
        corpus, model, utterances = self.corpus, self.model, list(self.corpus.speakers.values())

        def fit(place: int) -> Speaker:
            vector = self.vectors[place]
            speaker = model.fit_speaker(corpus.features, corpus.alignment, utterances[place], vector, self.chosen)
            self.vectors[place], self.shifts[place] = speaker.vector, own_shifts(model.subspace, speaker)
            return speaker

        speakers = corpus.jobs.map(fit, range(len(utterances)))
        self.model = replace(model, subspace=update_speaker_projections(model.subspace, speakers))
