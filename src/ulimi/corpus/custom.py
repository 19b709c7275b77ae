"""A user's own corpus: train, test and optionally dev, each in any layout that we read."""

from pathlib import Path

from ulimi.corpus.importing import audio_under, clip_in, located, write_import
from ulimi.corpus.kaldi import read_data_folder
from ulimi.corpus.manifest import SPLITS, Utterance, read_manifests
from ulimi.corpus.table import read_spreadsheet
from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.text.reader import read_lines

_SPREADSHEETS = (".csv", ".tsv")


def import_custom(corpus: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    splits = {split: _read_split(corpus, split, settings["data.encoding"]) for split in SPLITS}
    if missing := [split for split in ("train", "test") if not splits[split]]:
        raise UlimiError(
            f"{corpus} has no {missing[0]} set. It needs train and test (and may have dev), each a Kaldi data "
            "folder, lhotse manifests, a CSV or TSV file, or a folder of audio files beside .txt transcripts"
        )
    write_import(out, splits)


def _read_split(corpus: Path, split: str, encoding: str) -> list[Utterance]:
    entries = {path.name.lower(): path for path in sorted(corpus.iterdir())}
    folder = entries.get(split, corpus / split)
    if (folder / "wav.scp").exists():
        return read_data_folder(folder, encoding)
    for place, pattern in ((folder, "*supervisions*.jsonl*"), (corpus, f"*supervisions_{split}.jsonl*")):
        if supervisions := _only(list(place.glob(f"[!.]{pattern}")) + list(place.glob(pattern[1:]))):
            recordings = supervisions.with_name(supervisions.name.replace("supervisions", "recordings"))
            utterances = read_manifests(recordings, supervisions)
            return [located(each, [place, corpus]) for each in utterances]
    tables = [entries[split + suffix] for suffix in _SPREADSHEETS if split + suffix in entries]
    if table := _only(tables or [path for path in folder.glob("[!.]*") if path.suffix.lower() in _SPREADSHEETS]):
        return read_spreadsheet(table, encoding)
    if (folder / "text").is_file():
        raise UlimiError(f"{folder} has a text file but no wav.scp to say where the audio is")
    return [_beside_transcript(path, folder, encoding) for path in audio_under(folder)]


def _only(paths: list[Path]) -> Path | None:
    if len(paths) > 1:
        raise UlimiError(f"both {paths[0]} and {paths[1]} could list the utterances; keep one")
    return paths[0] if paths else None


def _beside_transcript(audio: Path, folder: Path, encoding: str) -> Utterance:
    transcript = next(filter(Path.is_file, map(audio.with_suffix, (".txt", ".TXT", ".lab"))), None)
    text = " ".join(line for _, line in read_lines(transcript, encoding)) if transcript else None
    return clip_in(folder, audio, text)
