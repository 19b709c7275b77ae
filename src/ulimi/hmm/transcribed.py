"""The training utterances with their transcripts and current alignment, and the map jobs over them."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import load_features
from ulimi.corpus.manifest import read_split
from ulimi.errors import UlimiError
from ulimi.hmm.align import ALIGNMENT, UNALIGNED, Scorer, align, is_speech, loop_counts, pdfs_of
from ulimi.hmm.graph import PhoneGraph, transcript_graph
from ulimi.hmm.hmm_set import HmmSet
from ulimi.hmm.model import Tying
from ulimi.hmm.topology import THREE_STATE
from ulimi.hmm.tree_building import TreeStatistics, add_moments, build_tree
from ulimi.hmm.units import POSITIONS, entries_by_word, inventory, spoken_words
from ulimi.lexicon.build import LEXICON
from ulimi.lexicon.dictionary import read_lexicon
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import load_arrays, save_arrays
from ulimi.text.tsv import write_tsv

_SHARD_FRAMES = 30_000

log = logging.getLogger(__name__)


class Transcribed:
    def __init__(self, data: Path, lexicon_folder: Path, features: Path, jobs: Jobs) -> None:
        self.features, self.jobs = load_features(features, "train"), jobs
        self.shards = self.features.shards(_SHARD_FRAMES)
        lexicon = read_lexicon(lexicon_folder / LEXICON)
        self.units = inventory(lexicon)
        spoken = entries_by_word(lexicon, self.units)
        texts = {each.id: each.words for each in read_split(data, "train")}
        self.transcripts = [spoken_words(texts.get(key, ()), spoken) for key in self.features.ids]
        self.left_out = {index for index, key in enumerate(self.features.ids) if key not in texts}  # by cleaning
        self.words = [[ways for _, ways in transcript] for transcript in self.transcripts]
        self.alignment = np.full((len(self.features.frames), 4), UNALIGNED, np.int16)
        self.frames = self.features.frames  # as the model sees them
        self.speakers = self.features.by_speaker()

    @cached_property
    def graphs(self) -> list[PhoneGraph]:
        return [transcript_graph(words) for words in self.words]

    @property
    def hours(self) -> float:
        """Of aligned speech, silence not counted."""
        return float(is_speech(self.alignment).sum() * self.features.frame_shift / 3600)

    def span(self, utterance: int) -> slice:
        return self.features.span_of(utterance)

    def each(self, job: Callable[[int], None], shards: Sequence[range] | None = None) -> None:
        """Run `job` on every utterance."""
        list(self.jobs.map(lambda shard: list(map(job, shard)), shards or self.shards))

    def sum(self, job: Callable[[slice], Sequence[Array]], shards: Sequence[range] | None = None) -> list[Array]:
        """Add up the statistics that `job` gives for each shard's span of frames."""
        return self.jobs.sum(job, [self.features.span(shard) for shard in shards or self.shards])

    def realign(self, hmms: HmmSet, scorer: Callable[[int], Scorer], settings: Settings,
                shards: Sequence[range] | None = None) -> None:  # fmt: skip
        graphs = self.graphs
        self.each(lambda index: self.store(index, align(graphs[index], hmms, scorer(index), settings)), shards)

    def store(self, index: int, rows: Array | None) -> None:
        self.alignment[self.span(index)] = UNALIGNED if rows is None or index in self.left_out else rows

    def pdfs_and_loops(self, tying: Tying, shards: Sequence[range] | None = None) -> tuple[Array, Array]:
        """Each frame's pdf, and each pdf's probability of staying in its state: 0.6 if it has no frames."""
        pdfs, hmms = np.empty(len(self.alignment), np.int32), tying.hmms

        def job(span: slice) -> tuple[Array]:
            pdfs[span] = pdfs_of(self.alignment[span], hmms)
            return (loop_counts(self.alignment[span], pdfs[span], tying.tree.pdfs),)

        (counts,) = self.sum(job, shards)
        return pdfs, (counts[1] + 3) / (counts.sum(0) + 5)

    def tie(self, leaves: int, leaf_frames: int) -> Tying:
        """Grow a tree on the current alignment."""
        tree = build_tree(self._tree_statistics(), len(self.units), THREE_STATE.states, leaves, leaf_frames)
        return Tying(self.units, tree)

    def _tree_statistics(self) -> TreeStatistics:
        def job(shard: range) -> tuple[Array, Array]:
            span = self.features.span(shard)
            keys, rows = np.unique(self.alignment[span].view(np.int64).ravel(), return_inverse=True)
            moments = np.zeros((len(keys), 1 + 2 * self.frames.shape[1]))
            add_moments(self.frames[span], rows, moments)
            return keys[keys != UNALIGNED], moments[keys != UNALIGNED]

        keys = self.alignment.view(np.int64).ravel()
        keys = np.unique(keys[np.append(True, keys[1:] != keys[:-1]) & (keys != UNALIGNED)])
        moments = np.zeros((len(keys), 1 + 2 * self.frames.shape[1]))
        for some_keys, some in self.jobs.map(job, self.shards):
            moments[np.searchsorted(keys, some_keys)] += some
        left, phone, right, state = keys.view(np.int16).reshape(-1, 4).T.astype(np.int64)
        return TreeStatistics(phone // POSITIONS, np.column_stack([left, right, phone % POSITIONS, state]), moments)

    def load_alignment(self, folder: Path) -> None:
        header, arrays = load_arrays(folder / ALIGNMENT)
        found = header["utterances"], len(arrays["rows"]), header["units"]
        if found != (self.features.ids, len(self.alignment), self.units):
            raise UlimiError(f"{folder} was made from other data, or with other units")
        self.alignment = arrays["rows"]
        for index in self.left_out:
            self.store(index, None)

    def save_alignment(self, out: Path, **extra: Array) -> None:
        """Write it, and failed.tsv."""
        header = {"utterances": self.features.ids, "units": self.units}
        save_arrays(out / ALIGNMENT, header, {"rows": self.alignment, "offsets": self.features.offsets, **extra})
        failures = self._failures()
        write_tsv(out / "failed.tsv", ("utterance", "reason"), failures)
        if failures:
            log.warning("%d utterances could not be aligned and are left out (first: %s, %s; all in failed.tsv)",
                        len(failures), *failures[0])  # fmt: skip

    def _failures(self) -> list[tuple[str, str]]:
        """Each utterance that has no alignment, with the reason."""
        failed = []
        unaligned = np.flatnonzero(self.alignment[self.features.offsets[:-1], 1] == UNALIGNED).tolist()
        for index in (index for index in unaligned if index not in self.left_out):
            least = THREE_STATE.states * sum(min(len(entry.units) for entry in word) for word in self.words[index])
            frames = len(self.features[index])
            reason = (
                f"{frames} frames cannot hold {least} states" if frames < least else "no path within the retry beam"
            )
            failed.append((self.features.ids[index], reason))
        return failed
