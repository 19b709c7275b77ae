"""Scoring one file of transcripts against another."""

import logging
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import Path

from ulimi.errors import UlimiError, raising
from ulimi.scoring.metrics import MAX_CHARACTERS, Pair
from ulimi.text.nist import IGNORED, Timed, read_ctm, read_stm, read_trn
from ulimi.text.normalise import Normaliser
from ulimi.text.reader import keyed, read_keyed

log = logging.getLogger(__name__)


def read_pairs(references: Path, hypotheses: Path, normaliser: Normaliser, encoding: str = "utf-8") -> list[Pair]:
    """A reference with no hypothesis counts as all deletions. A hypothesis with no reference is an error."""
    if references.suffix.lower() == ".stm" and hypotheses.suffix.lower() == ".ctm":
        return [
            (normaliser.words(said), normaliser.words(heard))
            for said, heard in _by_time(references, hypotheses, encoding)
        ]
    tables = {path: _read(path, encoding) for path in (references, hypotheses)}
    for path, table in tables.items():
        for key, (number, text) in table.items():
            if key not in tables[references]:
                raise UlimiError(f"{path}:{number}: {key} is not in {references}; each line must start with its id")
            if len(text) > MAX_CHARACTERS:
                raise UlimiError(f"{path}:{number}: an utterance may have at most {MAX_CHARACTERS:,} characters")
    truth, guesses = tables[references], tables[hypotheses]
    if missing := [key for key in truth if key not in guesses]:
        log.warning("%d utterances have no hypothesis and count as deletions (first: %s)", len(missing), missing[0])
    return [(normaliser.words(truth[key][1]), normaliser.words(guesses.get(key, (0, ""))[1])) for key in truth]


def _read(path: Path, encoding: str) -> dict[str, tuple[int, str]]:
    if path.suffix.lower() in (".stm", ".ctm"):
        raise UlimiError(f"{path}: references in an STM file go with hypotheses in a CTM file, and only so")
    return (
        keyed(path, raising(read_trn(path, encoding))) if path.suffix.lower() == ".trn" else read_keyed(path, encoding)
    )


def _by_time(stm: Path, ctm: Path, encoding: str) -> list[tuple[str, str]]:
    """As in sclite, a word belongs to the first segment that ends after its middle, or else to the last."""
    segments: dict[tuple[str, str], list[Timed]] = defaultdict(list)
    for each in sorted(raising(read_stm(stm, encoding)), key=attrgetter("end")):
        segments[each.recording, each.channel].append(each)
    heard: dict[Timed, list[str]] = defaultdict(list)
    for word in sorted(raising(read_ctm(ctm, encoding)), key=attrgetter("start")):
        if not (own := segments.get((word.recording, word.channel))):
            raise UlimiError(f"{ctm}: {stm} has no channel {word.channel} of {word.recording}")
        heard[own[min(bisect(own, (word.start + word.end) / 2, key=attrgetter("end")), len(own) - 1)]].append(word.text)
    pairs = [
        (each.text, " ".join(heard[each])) for own in segments.values() for each in own if each.text.lower() != IGNORED
    ]
    if any(len(text) > MAX_CHARACTERS for pair in pairs for text in pair):
        raise UlimiError(f"{stm}: a segment may have at most {MAX_CHARACTERS:,} characters")
    return pairs


def write_transcripts(path: Path, transcripts: Mapping[str, Sequence[str]]) -> None:
    path.write_text("".join(" ".join([key, *words]) + "\n" for key, words in transcripts.items()), "utf-8")
