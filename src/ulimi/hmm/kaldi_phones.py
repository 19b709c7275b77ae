"""Phones as Kaldi names them, and an alignment from a CTM file of them."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import Features
from ulimi.errors import UlimiError, raising
from ulimi.hmm.align import UNALIGNED
from ulimi.hmm.topology import THREE_STATE
from ulimi.hmm.units import NOISE, POSITIONS, SILENCE
from ulimi.text.nist import Timed, read_ctm
from ulimi.text.reader import read_keyed

SILENCES = ("SIL", "SPN")
_PLACES = ("_I", "_B", "_E", "_S")  # by position

log = logging.getLogger(__name__)


def phone_names(units: Sequence[str]) -> list[str]:
    names = [unit + place for unit in (*SILENCES, *units[len(SILENCES) :]) for place in _PLACES]
    return [SILENCES[0], *names[1:]]


def read_alignment(path: Path, features: Features, units: Sequence[str]) -> Array:
    """Each phone's frames are shared evenly among its states. Numbers are looked up in a phones.txt beside the file."""
    table = path.with_name("phones.txt")
    symbols = {number: name for name, (_, number) in read_keyed(table).items()} if table.exists() else {}
    phones = {unit: number * POSITIONS for number, unit in enumerate(units)}
    phones |= {name: number for number, name in enumerate(phone_names(units))}
    timed: dict[str, list[Timed]] = defaultdict(list)
    for each in raising(read_ctm(path, "utf-8")):
        timed[each.recording].append(each)
    if not timed.keys() & features.ids:
        raise UlimiError(f"{path} names no training utterance")
    rows = np.full((len(features.frames), 4), UNALIGNED, np.int16)
    unknown: set[str] = set()
    for index, key in enumerate(features.ids):
        own = rows[features.span_of(index)]
        own[:] = 0 if key in timed else UNALIGNED
        for each in timed.get(key, ()):
            name = each.text if each.text in phones else symbols.get(each.text, each.text)
            part = own[max(round(each.start / features.frame_shift), 0) : round(each.end / features.frame_shift)]
            unknown |= {name} - phones.keys()
            part[:, 1] = phones.get(name, POSITIONS * (SILENCE if name.lower().startswith("sil") else NOISE))
            part[:, 3] = np.arange(len(part)) * THREE_STATE.states // max(len(part), 1)
    if not (rows[:, 1] // POSITIONS > NOISE).any():
        raise UlimiError(f"{path} has no unit of the lexicon; if it has numbers, put Kaldi's phones.txt beside it")
    if unknown:
        log.warning(
            "%s: these phones are not in the lexicon, and count as silence or noise: %s",
            path,
            " ".join(sorted(unknown)),
        )
    return rows
