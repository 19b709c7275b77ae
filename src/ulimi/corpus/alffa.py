"""The ALFFA project's corpora (ASR/LANGUAGE in github.com/getalp/ALFFA_PUBLIC, and OpenSLR 25)."""

import logging
import shutil
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ulimi.corpus.importing import CORPUS_LEXICON, CORPUS_LM, audio_under, write_import
from ulimi.corpus.kaldi import read_table
from ulimi.corpus.manifest import SPLITS, Utterance
from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.text.reader import read_lines

log = logging.getLogger(__name__)


def _amharic_speaker(key: str, audio: Path) -> str:
    """01_d501021 is test speaker 01, and tr_10000_tr097082 is training speaker 097."""
    if key.startswith("tr"):
        return "train" + key.split("_")[-1].removeprefix("tr")[:-3]
    return "test" + key[:2]


class _Layout(NamedTuple):
    openslr: str  # the folder in that archive
    speaker: Callable[[str, Path], str]  # where utt2spk is absent, or maps each utterance to itself
    lms: tuple[str, ...]  # patterns, in order of choice; the files of one are parts to be joined


_LAYOUTS = {
    "amharic": _Layout("data_readspeech_am", _amharic_speaker, ("lm/*.arpa", "lm/amharic_lm_PART*.zip")),
    "swahili": _Layout(
        "data_broadcastnews_sw", lambda key, audio: audio.parent.name, ("LM/swahili.arpa", "LM/swahili.arpa.zip")
    ),
    "wolof": _Layout(
        "data_readspeech_wo",
        lambda key, audio: "".join(key.split("_")[1:2]) or key,
        ("LM/combineV1-web-W0.9-3gram.arpa",),
    ),
    "hausa": _Layout("HAUSA", lambda key, audio: audio.parent.name, ("LM/HAU.3gram_Tolower.arpa", "LM/hausa.arpa")),
}
_LEXICONS = {False: ("lang_o3g_NoLengthContrast", "lang", "data/local"), True: ("lang_o3g_LengthContrast",)}


def import_alffa(corpus: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    language, encoding = settings["alffa.language"].lower(), settings["data.encoding"]
    if language not in _LAYOUTS:
        raise UlimiError(f"alffa.language must be one of {', '.join(_LAYOUTS)}")
    layout = _LAYOUTS[language]
    places = [corpus / name for name in ("", language.upper(), f"ASR/{language.upper()}", layout.openslr)]
    root = next((place.absolute() for place in places if (place / "data/train/text").is_file()), None)
    if root is None:
        raise UlimiError(f"{corpus}/data/train/text is missing; --corpus should be ALFFA's ASR/{language.upper()}")
    folders = {
        split: folder for split in SPLITS if (folder := _folder_of(root / "data", split, settings["alffa.checked"]))
    }
    text = root / "LM/WOL.txt"  # of the paper's LM1
    splits = {split: _read_split(folder, language, encoding) for split, folder in folders.items()}
    write_import(
        out, splits, settings, jobs, (line for _, line in read_lines(text, encoding)) if text.is_file() else ()
    )
    names = _LEXICONS[settings["alffa.vowel_length"]]
    if lexicon := next(filter(Path.is_file, (root / name / "lexicon.txt" for name in names)), None):
        (out / CORPUS_LEXICON).write_text("".join(f"{line}\n" for _, line in read_lines(lexicon, encoding)), "utf-8")
    elif settings["alffa.vowel_length"]:
        raise UlimiError(f"alffa.vowel_length needs {root / names[0] / 'lexicon.txt'}")
    if parts := next(filter(None, (sorted(root.glob(pattern)) for pattern in layout.lms)), None):
        _join(parts, out / CORPUS_LM)
    for name, what in ((CORPUS_LEXICON, "lexicon"), (CORPUS_LM, "LM")):
        if not (out / name).exists():
            log.warning("%s lacks the published %s, so ulimi makes its own unless you give one", root, what)


def _folder_of(data: Path, split: str, is_checked: bool) -> Path | None:
    """Later copies of Wolof have checked sets, and keep the paper's as dev_unverified and test_unverified."""
    checked, unverified = data / split, data / f"{split}_unverified"
    if is_checked and split != "train" and not unverified.is_dir():
        raise UlimiError(f"alffa.checked: this copy has no {unverified.name}, so its {split} is not the checked one")
    return next((each for each in (unverified, checked)[is_checked:] if (each / "text").is_file()), None)


def _join(parts: Iterable[Path], target: Path) -> None:
    with target.open("wb") as joined:
        for part in parts:
            if part.suffix != ".zip":
                with part.open("rb") as file:
                    shutil.copyfileobj(file, joined)
                continue
            try:
                with (
                    zipfile.ZipFile(part) as archive,
                    archive.open(max(archive.infolist(), key=lambda each: each.file_size)) as packed,
                ):
                    shutil.copyfileobj(packed, joined)
            except (zipfile.BadZipFile, ValueError) as error:
                raise UlimiError(f"{part} is damaged ({error}); fetch it again, or remove it") from error


def _read_split(folder: Path, language: str, encoding: str) -> list[Utterance]:
    """wav.scp holds its authors' absolute paths, so audio is found by name; an unverified set's also in the checked."""
    homes = dict.fromkeys(
        (folder.with_name(f"{folder.name}_unverified"), folder.with_name(folder.name.partition("_")[0]), folder)
    )
    clips = {path.stem: path for home in homes for path in audio_under(home)}
    speakers = read_table(folder / "utt2spk", encoding)
    utterances = []
    for key, text in read_table(folder / "text", encoding).items():
        audio = clips.get(key, folder / "wav" / f"{key}.wav")
        speaker = speakers[key] if speakers.get(key, key) != key else _LAYOUTS[language].speaker(key, audio)
        is_good = (language, folder.name, key[-1]) == ("swahili", "test", "g")  # the last letter gives the quality
        utterances.append(Utterance(key, speaker, text, str(audio), custom={"subset": "good"} if is_good else {}))
    return utterances
