"""A work folder's dictionary, features and alignments, as Kaldi takes them."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import kaldiio
import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import Features
from ulimi.exchange.corpora import Target
from ulimi.hmm.align import ALIGNMENT, UNALIGNED, pdfs_of, phone_starts
from ulimi.hmm.kaldi_phones import SILENCES, phone_names
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.hmm.units import is_pause
from ulimi.lexicon.build import LEXICON
from ulimi.lexicon.dictionary import read_lexicon
from ulimi.store import load_arrays
from ulimi.text.nist import Timed, ctm_line

Names = Mapping[str, str]  # from our ids to the exported ones


def write_dictionary(target: Target, lang: Path) -> None:
    """A dict folder for prepare_lang.sh, whose OOV word is <unk>; and the LM."""
    lexicon = read_lexicon(lang / "train" / LEXICON) | read_lexicon(lang / "decode" / LEXICON)
    lexicon["<unk>"] = {SILENCES[1:]: 1.0}
    entries = sorted(
        (word, SILENCES[:1] if is_pause(word, units) else units, probability)
        for word, ways in lexicon.items()
        for units, probability in ways.items()
    )
    target.write("dict/lexicon.txt", (" ".join([word, *units]) for word, units, _ in entries))
    target.write(
        "dict/lexiconp.txt", (" ".join([word, f"{probability:g}", *units]) for word, units, probability in entries)
    )
    target.write(
        "dict/nonsilence_phones.txt", sorted({unit for _, units, _ in entries for unit in units} - {*SILENCES})
    )
    target.write("dict/silence_phones.txt", SILENCES)
    target.write("dict/optional_silence.txt", SILENCES[:1])
    if (lang / "lm/lm.arpa").exists():
        shutil.copyfile(lang / "lm/lm.arpa", target.folder / "lm.arpa")


def _write_archive(target: Target, name: str, items: Iterable[tuple[str, Array]]) -> None:
    """NAME.ark, and NAME.scp with its final path."""
    path, script = target.folder / f"{name}.ark", []
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for key, array in items:
            script.append(f"{key} {target.final / name}.ark:{file.tell() + len(key) + 1}")
            kaldiio.save_ark(file, {key: array})
    target.write(f"{name}.scp", script)


def _in_order(features: Features, names: Names) -> list[tuple[str, int]]:
    return sorted((names[key], index) for index, key in enumerate(features.ids))


def write_features(target: Target, split: str, features: Features, names: Names) -> None:
    _write_archive(target, f"data/{split}/feats", ((key, features[index]) for key, index in _in_order(features, names)))


def write_alignment(target: Target, model: Path, features: Features, names: Names) -> None:
    """What ali-to-phones --per-frame and ali-to-pdf give, and a CTM of the phones. Failed utterances are absent."""
    tying, rows = ModelFile.read(model / MODEL).tying(), load_arrays(model / ALIGNMENT)[1]["rows"]
    aligned = [(key, rows[features.span_of(index)]) for key, index in _in_order(features, names)]
    aligned, phones = [(key, own) for key, own in aligned if own[0, 1] != UNALIGNED], phone_names(tying.units)
    target.write("ali/phones.txt", (f"{name} {number}" for number, name in enumerate(["<eps>", *phones])))
    _write_archive(target, "ali/phones", ((key, own[:, 1].astype(np.int32) + 1) for key, own in aligned))
    _write_archive(target, "ali/pdfs", ((key, pdfs_of(own, tying.hmms).astype(np.int32)) for key, own in aligned))

    def timed(key: str, own: Array) -> Iterator[Timed]:
        starts = phone_starts(own).tolist()
        for start, end in zip(starts, [*starts[1:], len(own)], strict=True):
            yield Timed(key, "1", "", start * features.frame_shift, end * features.frame_shift, phones[own[start, 1]])

    target.write("ali/phones.ctm", (ctm_line(each) for key, own in aligned for each in timed(key, own)))
