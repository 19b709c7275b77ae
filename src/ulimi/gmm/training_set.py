"""The training data as a GMM sees it: through a frontend and each speaker's transform."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.audio.frontend import Frontend
from ulimi.gmm.adapt import Adapter, adaptation_utterances, identity
from ulimi.gmm.model import Model, adapted
from ulimi.hmm.align import flat_alignment
from ulimi.hmm.topology import THREE_STATE
from ulimi.hmm.transcribed import Transcribed
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import scratch_array


class TrainingSet(Transcribed):
    def __init__(self, data: Path, lexicon_folder: Path, features: Path, scratch: Path, jobs: Jobs) -> None:
        super().__init__(data, lexicon_folder, features, jobs)
        self._scratch = scratch
        self.transforms: dict[str, Array] = {}

    def through(self, frontend: Frontend, span: slice) -> Array:
        """The unadapted frames of a span of whole utterances."""
        first, last = np.searchsorted(self.features.offsets, [span.start, span.stop])
        return np.concatenate([frontend(self.features[index]) for index in range(first, last)])

    def show(self, frontend: Frontend) -> None:
        """Compute the frames that the model sees."""
        shape = (len(self.alignment), frontend.dimension)
        if self.frames is self.features.frames or self.frames.shape != shape:
            self.frames = scratch_array(self._scratch, shape, np.float32)

        def compute(index: int) -> None:
            self.frames[self.span(index)] = adapted(frontend, self.features, self.transforms, index)

        self.each(compute)

    def align_flat(self) -> None:
        def job(index: int) -> None:
            if self.words[index]:
                self.store(index, flat_alignment(self.words[index], self.features[index][:, 0], THREE_STATE.states))

        self.each(job)

    def align_with(self, model: Model, settings: Settings, shards: Sequence[range] | None = None) -> None:
        self.realign(model.hmms, lambda index: partial(model.mixtures.scores, self.frames[self.span(index)]), settings,
                     shards)  # fmt: skip

    def adapt(self, model: Model, prior_frames: float, rounds: int = 1) -> None:
        """Estimate every speaker's transform afresh, and show the model the adapted frames."""
        adapter, start = Adapter(model, prior_frames), identity(model.frontend.dimension)

        def job(speaker: str) -> Array:
            chosen = adaptation_utterances(self.features, self.speakers[speaker])
            aligned = ((model.frontend(self.features[index]), self.alignment[self.span(index)]) for index in chosen)
            return adapter.transform(aligned, self.transforms.get(speaker, start), rounds)

        self.transforms = dict(zip(self.speakers, self.jobs.map(job, list(self.speakers)), strict=True))
        self.show(model.frontend)
