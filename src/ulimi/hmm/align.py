"""Forced alignment. An alignment has a row for each frame: left unit, phone, right unit and HMM state."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import numpy as np

from ulimi.arrays import Array
from ulimi.hmm.graph import PhoneGraph, expand
from ulimi.hmm.hmm_set import HmmSet
from ulimi.hmm.units import LAST, POSITIONS, SILENCE, Entry
from ulimi.hmm.viterbi import viterbi
from ulimi.stages.settings import Settings

ALIGNMENT = "alignment.npz"
UNALIGNED = -1  # fills the rows of an utterance that could not be aligned
Scorer = Callable[[Array], Array]  # from pdfs to their log likelihoods [frames, pdfs]
# Transcripts with more states than this, about two minutes' worth, take turns: each can need 500 MB of scores.
_LONG, _ALONE = 10_000, threading.Lock()


def align(graph: PhoneGraph, hmms: HmmSet, scorer: Scorer, settings: Settings) -> Array | None:
    """Try the beam of the section `align`, and then its retry beam."""
    weight = settings["align.lm_weight"]
    states = expand(graph, hmms.find(*graph.context.T), hmms, weight)
    pdfs, columns = np.unique(states.pdf, return_inverse=True)
    with _ALONE if len(columns) > _LONG else nullcontext():
        scores, states = scorer(pdfs), states._replace(pdf=columns)
        for beam in (settings["align.beam"], settings["align.retry_beam"]):
            if (path := viterbi(states, scores, beam * weight)) is not None:
                node, state = np.divmod(path, hmms.pdfs.shape[1])
                return np.column_stack([graph.context[node], state.astype(np.int16)])
    return None


def flat_alignment(words: Sequence[Sequence[Entry]], energy: Array, states: int) -> Array | None:
    """Silence until the first loud frame and after the last, and every state of the words an equal share between."""
    phones = np.array([phone for entries in words for phone in entries[0].phones()], np.int64)
    needed = len(phones) * states
    if len(energy) < needed:
        return None
    loud = np.flatnonzero(energy >= np.percentile(energy, (5, 95)).mean())
    start, end = (loud[0], loud[-1] + 1) if loud[-1] + 1 - loud[0] >= needed else (0, len(energy))
    pause = np.array([SILENCE * POSITIONS])
    rows = np.zeros((len(energy), 4), np.int16)
    for first, last, spoken in ((0, start, pause), (start, end, phones), (end, len(energy), pause)):
        step = np.arange(last - first) * len(spoken) * states // max(last - first, 1)
        rows[first:last, 1], rows[first:last, 3] = spoken[step // states], step % states
    return rows


def pdfs_of(alignment: Array, hmms: HmmSet) -> Array:
    """Each frame's pdf, or UNALIGNED."""
    left, phone, right, state = np.maximum(alignment, 0).T
    return np.where(alignment[:, 1] == UNALIGNED, UNALIGNED, hmms.pdfs[hmms.find(left, phone, right), state])


def is_speech(alignment: Array) -> Array:
    return np.asarray(alignment[:, 1] // POSITIONS > SILENCE)


def phone_starts(alignment: Array) -> Array:
    """The first frame of each phone of one utterance. Only silence may go back to an earlier state."""
    before, after = alignment[:-1], alignment[1:]
    is_new = (before[:, :3] != after[:, :3]).any(1) | ((after[:, 3] < before[:, 3]) & is_speech(after))
    return np.flatnonzero(np.append(True, is_new))


def pause_probability(alignment: Array) -> float:
    """The share of words that silence follows."""
    phones = alignment[phone_starts(alignment), 1]
    ends_word = (phones[:-1] != UNALIGNED) & (phones[:-1] & LAST > 0)
    return float(((phones[1:][ends_word] == SILENCE).sum() + 1) / (ends_word.sum() + 2))


def loop_counts(alignment: Array, pdfs: Array, size: int) -> Array:
    """[2, size]: how often each pdf's state is left, and how often it is stayed in."""
    rows = np.ascontiguousarray(alignment).view(np.int64).ravel()
    stays, aligned = rows[:-1] == rows[1:], pdfs[:-1] != UNALIGNED
    return np.bincount((pdfs[:-1] + size * stays)[aligned], minlength=2 * size).reshape(2, size)
