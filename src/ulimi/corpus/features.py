"""A corpus's features, memory-mapped. The first are cepstra, normalised for each speaker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from ulimi.arrays import Array, offsets_of
from ulimi.audio.mfcc import FRAME_SHIFT, log_mel, mfcc
from ulimi.audio.reader import resample
from ulimi.corpus.manifest import SPLITS, Utterance, read_split
from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs, shards_of
from ulimi.stages.settings import Settings
from ulimi.store import load_json, save_json

_SHARD_SECONDS = 120
_BLOCK = 100_000  # frames normalised at a time


@dataclass(frozen=True)
class Features:
    """Utterances in order of speaker and id. Utterance i has the frames offsets[i] to offsets[i + 1]."""

    ids: list[str]
    speakers: list[str]
    offsets: Array
    frames: Array
    frame_shift: float
    alignment: Array | None = None  # of adapted features: to the transcripts in train, and to a first pass elsewhere

    def __getitem__(self, index: int) -> Array:
        return self.frames[self.span_of(index)]

    def span_of(self, index: int) -> slice:
        return self.span(range(index, index + 1))

    def span(self, utterances: range) -> slice:
        return slice(self.offsets[utterances.start], self.offsets[utterances.stop])

    def aligned(self) -> Array:
        if self.alignment is None:
            raise UlimiError("this model needs speaker-adapted features, such as data/fmllr_train")
        return self.alignment

    def aligned_utterances(self) -> Array:
        return np.flatnonzero(self.aligned()[self.offsets[:-1], 1] >= 0)

    def shards(self, frames: int) -> list[range]:
        return shards_of(np.diff(self.offsets).tolist(), frames)

    def by_speaker(self) -> dict[str, range]:
        groups = [(speaker, list(run)) for speaker, run in groupby(range(len(self.ids)), self.speakers.__getitem__)]
        return {speaker: range(run[0], run[-1] + 1) for speaker, run in groups}


def load_features(folder: Path, split: str, writable: bool = False) -> Features:
    index = load_json(folder / f"{split}.json")
    offsets = offsets_of(index["lengths"])
    shape = (int(offsets[-1]), index["dimension"])
    frames = np.memmap(folder / f"{split}.f32", "<f4", "r+" if writable else "r", shape=shape)
    aligned = folder / f"{split}.i16"
    rows = np.asarray(np.memmap(aligned, "<i2", "r", shape=(shape[0], 4))) if aligned.exists() else None
    return Features(index["ids"], index["speakers"], offsets, np.asarray(frames), index["frame_shift"], rows)


def write_features(folder: Path, split: str, ids: list[str], speakers: list[str], matrices: Iterable[Array],
                   frame_shift: float, alignment: Array | None = None) -> None:  # fmt: skip
    lengths = []
    with (folder / f"{split}.f32").open("wb") as file:
        for matrix in matrices:
            lengths.append(len(matrix))
            file.write(np.ascontiguousarray(matrix, "<f4").data)
    if alignment is not None:
        alignment.astype("<i2").tofile(folder / f"{split}.i16")
    index = {"dimension": matrix.shape[1], "frame_shift": frame_shift, "lengths": lengths}
    save_json(folder / f"{split}.json", {**index, "ids": ids, "speakers": speakers})


def in_order(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Those with usable audio, as `Features` has them."""
    return sorted((each for each in utterances if "unusable" not in each.custom), key=attrgetter("speaker", "id"))


def make_features(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    for split in SPLITS:
        _extract(in_order(read_split(data, split)), mfcc, settings["features.normalise_variance"], out, split, jobs)


def scratch_spectra(utterances: Sequence[Utterance], bins: int, folder: Path, jobs: Jobs) -> Features:
    """Normalised log mel spectra, in a file with no name in `folder`."""
    spectra = _extract(utterances, lambda samples, key: log_mel(samples, bins, key), True, folder, "spectra", jobs)
    for path in folder.glob("spectra.*"):
        path.unlink()
    return spectra


def _extract(utterances: Sequence[Utterance], analyse: Callable[[Array, str], Array], variance: bool, out: Path,
             split: str, jobs: Jobs) -> Features:  # fmt: skip
    def extract(shard: range) -> list[Array]:
        chosen = (utterances[index] for index in shard)
        return [analyse(resample(*each.samples()), each.id) for each in chosen]

    shards = shards_of((utterance.seconds for utterance in utterances), _SHARD_SECONDS)
    matrices = (matrix for part in jobs.map(extract, shards, f"features of {split}") for matrix in part)
    ids, speakers = [each.id for each in utterances], [each.speaker for each in utterances]
    write_features(out, split, ids, speakers, matrices, FRAME_SHIFT)
    features = load_features(out, split, writable=True)
    for own in features.by_speaker().values():
        normalise(features.frames[features.span(own)], variance)
    return features


def normalise(frames: Array, variance: bool) -> None:
    frames -= frames.mean(0, dtype=np.float64).astype(np.float32)
    if variance:
        blocks = (frames[start : start + _BLOCK] for start in range(0, len(frames), _BLOCK))
        squares = np.sum([np.square(block).sum(0, dtype=np.float64) for block in blocks], axis=0)
        frames /= np.sqrt(squares / len(frames) + 1e-6).astype(np.float32)
