"""The Luganda part of Makerere AI Lab's Data4Good release."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ulimi.audio.reader import read_header
from ulimi.corpus.importing import audio_under, write_import
from ulimi.corpus.manifest import SPLITS, Corpus, Utterance
from ulimi.corpus.table import read_clip_rows
from ulimi.errors import UlimiError, raising
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.text.normalise import sentences
from ulimi.text.reader import read_lines

_TABLE = "Validated Luganda sentences and voice pairs/MUK_Luganda_sentences.txt"
# The release has no splits. These hold a woman and a man for test, and two women for dev.
_HELD_OUT = {("35-30", "f"): "test", ("25-20", "m"): "test", ("40-35", "f"): "dev", ("30-25", "f"): "dev"}
# Each text's encoding, and what its line ends stand for: the books are wrapped in mid-sentence.
_TEXTS = {
    "stories_luganda": ("mac_roman", " "),
    "animal_farm_luganda": ("utf-8", " "),
    "Bukedde": ("utf-8", "."),
    "Wikipedia": ("utf-8", "."),
}


def import_makerere(corpus: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    table = corpus / _TABLE
    if not table.is_file():
        raise UlimiError(f"{table} is missing; --corpus should be a copy of github.com/AI-Lab-Makerere/Data4Good")
    folder = table.parent.absolute() / "audio"
    clips = {path.name.lower(): path for path in audio_under(folder)}  # some names end in .MP3
    splits: Corpus = {split: [] for split in SPLITS}
    # The release names no speakers: a run of rows with one age range and gender is taken to be one.
    runs = groupby(
        enumerate(raising(row for _, row in read_clip_rows(table, "mac_roman")), 1),
        lambda row: (row[1]["age"], row[1]["gender"]),
    )
    for run, ((age, gender), rows) in enumerate(runs):
        for number, row in rows:
            audio, speaker = str(clips.get(row["audio"].lower(), folder / row["audio"])), f"s{run:02}"
            # Two rows in five have no audio. Dev and test are defined as the rows that do.
            split = _HELD_OUT.get((age, gender), "train") if read_header(audio).samples else "train"
            key = f"{speaker}-{number:05}"
            splits[split].append(Utterance(key, speaker, row["text"], audio, gender=gender, custom={"age": age}))
    write_import(out, splits, settings, jobs, _prose(corpus))


def _prose(corpus: Path) -> Iterator[str]:
    for name, (encoding, line_end) in _TEXTS.items():
        for path in sorted(corpus.glob(f"*/MUK_Luganda_{name}.txt")):
            yield from sentences(line_end.join(line for _, line in read_lines(path, encoding)))
