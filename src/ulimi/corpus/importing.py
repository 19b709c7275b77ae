"""What every importer shares: finding audio, and writing what it found."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ulimi.audio.reader import SUFFIXES, read_header
from ulimi.corpus.manifest import SPLITS, Corpus, Utterance, write_corpus
from ulimi.errors import UlimiError
from ulimi.stages.digest import files_under
from ulimi.stages.output import AWAITED
from ulimi.store import save_json

# Besides manifests, an imported folder may hold the corpus's own lexicon, and text for the LM.
CORPUS_LEXICON = "lexicon.txt"
CORPUS_TEXT = "text.txt"
TRANSCRIPTS = "transcripts.txt"  # once validated: all of train's, even those whose audio is lost


def audio_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() in SUFFIXES]


def located(utterance: Utterance, folders: Sequence[Path]) -> Utterance:
    """With an absolute path for its audio: under the first of `folders` that has it, or else the current one."""
    if not utterance.audio or utterance.audio.endswith("|"):
        return utterance
    name = os.path.expanduser(utterance.audio)
    places = (*(os.path.abspath(os.path.join(folder, name)) for folder in folders), name)
    if found := next(filter(os.path.isfile, places), None):
        return replace(utterance, audio=os.path.abspath(found))
    return replace(utterance, audio=places[0], sought=places)


def _printable(name: str) -> str:
    """Names that come from files may hold bytes that are not UTF-8."""
    return name.encode("utf-8", "backslashreplace").decode()


def plain_id(name: str) -> str:
    """An id is the first field of a Kaldi-style line."""
    return re.sub(r"\s", "_", _printable(name))


def clip_in(folder: Path, audio: Path, text: str | None = None) -> Utterance:
    """The folder that holds a clip is its speaker."""
    relative = audio.relative_to(folder).with_suffix("")
    speaker = relative.parent if relative.parent.name else relative
    return Utterance(relative.as_posix(), speaker.as_posix(), text, str(audio.absolute()))


def write_import(out: Path, corpus: Corpus, text: Iterable[str] = ()) -> None:
    """Write manifests of every utterance, usable or not: judging them is left to validation. Repeats count once."""
    every = [each for split in corpus.values() for each in split]
    headers = {path: read_header(path) for path in {each.audio for each in every}}
    written: Corpus = {}
    for split in SPLITS:
        by_id: dict[str, Utterance] = {}
        for each in corpus.get(split, []):
            key = plain_id(each.id)
            first = by_id.setdefault(
                key, replace(each, id=key, speaker=_printable(each.speaker), header=headers[each.audio])
            )
            if (first.text, first.start, Path(first.audio).stem) != (each.text, each.start, Path(each.audio).stem):
                raise UlimiError(f"two different {split} utterances have the id {key}: {first.audio}, {each.audio}")
        written[split] = list(by_id.values())
    save_json(out / AWAITED, {"paths": sorted({path for each in every for path in each.sought})})
    write_corpus(out, written)
    (out / CORPUS_TEXT).write_text("".join(" ".join(line.split()) + "\n" for line in text), "utf-8")
