"""The aligned training speech end to end, from which stretches of any length and speed can be cut."""

from typing import NamedTuple

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import Features
from ulimi.hmm.align import is_speech, phone_starts
from ulimi.hmm.hmm_set import HmmSet
from ulimi.hmm.units import POSITIONS, SILENCE

_MARGINS = (25, 25, 25, 25, 200)  # frames of silence that are kept on each side of speech, for utterances in turn
_MOST_REPEATS = 4
_TOLERANCE = 5  # frames by which a phone may start before its aligned place, or end after it


class Supervision(NamedTuple):
    """For each sequence, a row of phones, and when each may be heard."""

    phones: Array  # [phones, sequences]: indices into the stream's
    allowed: Array  # [1 + frames, phones, sequences]; the first is the frame before the sequence


class Stream(NamedTuple):
    features: Features
    frames: Array  # the frame of the features at each place
    starts: Array  # the place of each phone, and last the stream's length
    phones: Array

    def pdfs(self, hmms: HmmSet) -> Array:
        """[phones, 2]."""
        return hmms.pdfs[hmms.find(self.lefts, self.phones, SILENCE)].astype(np.int64)

    @property
    def lefts(self) -> Array:
        return np.roll(self.phones, 1) // POSITIONS

    def fairer_shares(self) -> tuple[Array, Array]:
        """Where each speaker starts as a share of training, and of the stream. Those who say little are heard more."""
        firsts = self.features.offsets[[own.start for own in self.features.by_speaker().values()]]
        edges = np.unique([0, *np.searchsorted(self.frames, firsts), len(self.frames)])
        sizes = np.diff(edges)
        heard = np.append(0, np.cumsum(sizes * np.minimum((sizes.max() / sizes) ** 0.6, _MOST_REPEATS)))
        return heard / heard[-1], edges / edges[-1]

    def read(self, places: Array) -> Array:
        """The features at places that may lie between frames, with one more axis than `places`."""
        before, share = np.divmod(places.clip(0, len(self.frames) - 1), 1)
        rows = (self.frames.take(before.astype(np.int64) + later, mode="clip") for later in range(2))
        one, other = (self.features.frames.take(each, axis=0) for each in rows)
        return np.asarray(one + share[..., None].astype(np.float32) * (other - one))

    def supervision(self, places: Array) -> Supervision:
        """`places` [frames, sequences] are evenly spaced."""
        places = np.vstack([2 * places[0] - places[1], places]).clip(0, len(self.frames) - 1)
        first = np.searchsorted(self.starts[1:], places[0] - _TOLERANCE, "right")
        last = np.searchsorted(self.starts[:-1], places[-1] + _TOLERANCE, "right")
        wanted = first + np.arange((last - first).max())[:, None]
        phones, places = np.minimum(wanted, last - 1), places[:, None]
        is_near = (self.starts[phones] - _TOLERANCE <= places) & (places < self.starts[phones + 1] + _TOLERANCE)
        return Supervision(phones, is_near & (wanted < last))


def stream_of(features: Features, utterances: Array) -> Stream:
    """Most long silences are shortened, since they teach little."""
    parts = []
    for index in utterances.tolist():
        span = features.span_of(index)
        rows = features.aligned()[span]
        margin = _MARGINS[index % len(_MARGINS)]
        is_near = np.convolve(is_speech(rows), np.ones(2 * margin + 1))[margin:-margin] > 0
        is_first = np.zeros(len(rows), bool)
        is_first[phone_starts(rows)] = True
        is_near[0] |= not is_near.any()
        parts.append((np.flatnonzero(is_near) + span.start, is_first[is_near], rows[is_near, 1]))
    frames, is_first, phones = map(np.concatenate, zip(*parts, strict=True))
    is_pause = phones == SILENCE
    is_first[is_pause] = ~np.append(False, is_pause[:-1])[is_pause]
    starts = np.flatnonzero(is_first)
    return Stream(features, frames, np.append(starts, len(frames)), phones[starts].astype(np.int64))
