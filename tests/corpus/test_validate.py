import csv

import numpy as np
import pytest
import soundfile
from helpers import write_clip

from ulimi.corpus.custom import import_custom
from ulimi.corpus.holdout import hold_out
from ulimi.corpus.manifest import Utterance, read_split
from ulimi.corpus.validate import validate
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import load_settings

REASONS = {
    "missing": "file is missing",
    "empty": "file is empty",
    "corrupt": "corrupt",
    "silent": "silent",
    "brief": "shorter than",
    "piped": "--allow-commands",
    "unlisted": "no audio is listed",
    "untold": "no transcript",
    "blank": "transcript is empty",
    "dots": "empty after normalisation",
    "digits": "digits",
}


def test_every_fault_is_listed_and_the_rest_goes_on(write, tmp_path):
    write_clip(tmp_path / "c/good.wav")
    write_clip(tmp_path / "c/brief.wav", 0.01)
    write("c/empty.wav", "")
    write("c/corrupt.wav", "RIFF and then nonsense")
    soundfile.write(tmp_path / "c/silent.wav", np.zeros(16000), 16000)
    audio = dict.fromkeys(("good", "untold", "blank", "dots", "digits"), "good.wav")
    audio |= {key: f"{key}.wav" for key in ("missing", "empty", "corrupt", "silent", "brief")}
    audio["piped"] = f"touch {tmp_path}/ran |"
    texts = dict.fromkeys([*REASONS, "good"], "Moja.") | {"blank": "", "dots": "...", "digits": "saa 2"}
    del texts["untold"]
    for split in ("train", "dev", "test"):
        write(f"c/{split}/wav.scp", "".join(f"{key} {value}\n" for key, value in audio.items()))
        write(f"c/{split}/text", "".join(f"{key} {value}\n" for key, value in texts.items()))
    raw, out = tmp_path / "raw", tmp_path / "out"
    for step, source, target in ((import_custom, tmp_path / "c", raw), (validate, raw, out)):
        target.mkdir()
        step(source, target, load_settings(), Jobs(2))

    rows = list(csv.DictReader((out / "problems.tsv").read_text().splitlines(), delimiter="\t"))
    found = {row["utterance"]: row["reason"] for row in rows if row["set"] == "train" and not row["detail"]}
    assert found.keys() == REASONS.keys()
    assert all(REASONS[key] in reason for key, reason in found.items())
    assert {each.id: each.text for each in read_split(out, "train")} == {"good": "moja", "digits": "saa 2"}
    assert {each.id for each in read_split(out, "test")} == texts.keys()
    assert not (tmp_path / "ran").exists()


def test_spelled_numbers_are_listed(write, tmp_path):
    write_clip(tmp_path / "c/a.wav")
    for split in ("train", "dev", "test"):
        write(f"c/{split}/wav.scp", "a a.wav\nb a.wav\n")
        write(f"c/{split}/text", "a Saa 2.\nb Saa 2:30\n")
    raw, out = tmp_path / "raw", tmp_path / "out"
    for step, source, target in ((import_custom, tmp_path / "c", raw), (validate, raw, out)):
        target.mkdir()
        step(source, target, load_settings(assignments=["lexicon.lang=sw"]), Jobs())
    assert [each.text for each in read_split(out, "test")] == ["saa mbili", "saa 2:30"]
    assert "test\ta\tits numbers were spelled out" in (problems := (out / "problems.tsv").read_text())
    assert "test\tb\tthe transcript has digits" in problems


def speech(speakers):
    return [Utterance(f"{s}-{n}", str(s), "a", "", duration=5.0) for s in range(speakers) for n in range(40)]


@pytest.mark.parametrize(("speakers", "held"), [(4, 1), (50, 4)])
def test_whole_speakers_are_held_out(speakers, held):
    train, dev, note = hold_out(speech(speakers), [])
    assert (len(train), len(dev)) == (40 * (speakers - held), 40 * held)
    assert not {each.speaker for each in train} & {each.speaker for each in dev}
    assert "held out" in note


def test_a_single_speaker_gives_up_utterances():
    train, dev, note = hold_out(speech(1), [])
    assert (len(train), len(dev), "too few speakers" in note) == (36, 4, True)
