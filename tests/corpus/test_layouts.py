"""Transcripts as people bring them."""

import zipfile

import numpy as np
import pympi
import pytest
import soundfile
from helpers import ulimi, write_clip
from praatio import textgrid

from ulimi.corpus.custom import read_corpus
from ulimi.errors import UlimiError
from ulimi.stages.settings import load_settings

SAID = [(0.5, 1.5, "moja mbili"), (2.25, 3.0, "tatu")]


def read(corpus, *assignments, split="train"):
    found = read_corpus(corpus, load_settings([], assignments))[split]
    return [
        str(each) if isinstance(each, UlimiError) else (each.start, each.start + (each.duration or 0), each.text)
        for each in found
    ]


def write_textgrid(path, tiers):
    grid = textgrid.Textgrid()
    for name, spans in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, spans, 0, 4))
    grid.save(str(path), "long_textgrid", True)
    return path


@pytest.fixture(autouse=True)
def _audio(tmp_path):
    write_clip(tmp_path / "c/Talk.wav", 4)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("talk.SRT", "\ufeff1\r\n00:00:00,500 --> 00:00:01,500\r\n<i>moja</i>\r\nmbili\r\n\r\n"
                     "2\r\n00:00:02,250 --> 00:00:03,000\r\ntatu"),
        ("Talk.sw.vtt", "WEBVTT\n\n00:00.500 --> 00:01.500 align:start\nmoja mbili\n\n00:02.250 --> 00:03.000\ntatu\n"),
        ("all.stm", ";; a comment\nTalk 1 ann 0.5 1.5 <o,f0> moja mbili\n"
                    "Talk 1 x 1.5 2 ignore_time_segment_in_scoring\nTalk 1 ann 2,25 3 tatu\n"),
        ("all.ctm", "Talk 1 0.5 0.4 moja 0.9\nTalk 1 1.0 0.5 mbili\nTalk 1 2.25 0.75 tatu\n"),
        ("list.csv", "File;Start;End;Text\nTalk;0,5;1,5;moja mbili\nTalk.wav;0:02.25;0:03;tatu\n"),
        ("manifest.json", '{"audio_filepath": "Talk.wav", "offset": 0.5, "duration": 1, "text": "moja mbili"}\n\n'
                          '{"audio_filepath": "Talk.wav", "offset": 2.25, "duration": 0.75, "text": "tatu"}\n'),
    ],
)  # fmt: skip
def test_timed_text(write, tmp_path, name, text):
    write(f"c/{name}", text)
    write("c/speakers.csv", "name,age\nann,30\n")
    assert read(tmp_path / "c") == SAID


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_textgrid_gives_its_sentences_and_not_its_phones_or_translation(tmp_path, encoding):
    words = [(0.5, 0.9, "moja"), (1.0, 1.5, "mbili"), SAID[1]]
    tiers = {"phones": [(0.5, 0.6, "m")], "words": words, "Translation": [(0.5, 1.5, "one two")]}
    for more in ({}, {"ortho": SAID}):
        path = write_textgrid(tmp_path / "c/Talk.TextGrid", tiers | more)
        path.write_text(path.read_text(), encoding)
        assert read(tmp_path / "c") == SAID


def test_tiers_with_the_same_times_need_a_choice(tmp_path):
    write_textgrid(tmp_path / "c/Talk.TextGrid", {"Swahili": SAID, "English": [(0.5, 1.5, "one two")]})
    assert "which of the tiers Swahili, English is the transcript" in read(tmp_path / "c")[0]
    assert read(tmp_path / "c", "data.tiers=swahili") == SAID


def test_elan_tiers_are_speakers_and_text_may_hang_under_a_reference_tier(tmp_path):
    file = pympi.Elan.Eaf()
    file.add_linguistic_type("under", "Symbolic_Association", timealignable=False)
    for who, (start, end, text) in zip(("Ann", "Bob"), SAID, strict=True):
        file.add_tier(f"ref@{who}")
        file.add_annotation(f"ref@{who}", round(1000 * start), round(1000 * end), "001")
        for tier, value in (("tx", text), ("ft", "in English")):
            file.add_tier(f"{tier}@{who}", "under", f"ref@{who}", part=who)
            file.add_ref_annotation(f"{tier}@{who}", f"ref@{who}", round(1000 * start) + 1, value)
    file.to_file(str(tmp_path / "c/Talk.eaf"))
    assert read(tmp_path / "c") == SAID
    assert [each.speaker for each in read_corpus(tmp_path / "c", load_settings())["train"]] == ["Ann", "Bob"]


def test_a_workbook_with_a_title_a_numeric_file_name_and_a_column_of_sets(tmp_path):
    rows = [
        ["Our recordings"],
        [],
        ["File name", "Sentence", "Set"],
        [7, "saba", "Train"],
        ["Talk.wav", "tatu", "valid"],
    ]

    def cell(value):
        kind = f'float" office:value="{value}' if isinstance(value, int) else "string"
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    body = "".join(
        f"<table:table-row>{''.join(map(cell, row)) or '<table:table-cell/>'}</table:table-row>" for row in rows
    )
    with zipfile.ZipFile(path := tmp_path / "c/list.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="A">{body}</table:table></office:document-content>',
        )
    clip = write_clip(tmp_path / "c/audio/7.flac")
    found = read_corpus(path, load_settings())
    assert ([(each.audio, each.text) for each in found["train"]], found["dev"][0].text) == (
        [(str(clip), "saba")],
        "tatu",
    )


def test_webvtt_names_and_notes_are_not_words_and_voices_are_speakers(write, tmp_path):
    cues = "a-1\n00:00.500 --> 00:01.500\n<v Ann>moja&nbsp;mbili</v>\n\nNOTE check\n\n"
    cues += "a-2\n00:02.250 --> 00:03.000\n<v Bob>tatu"
    write("c/Talk.sw.vtt", f"WEBVTT\n\n{cues}")
    assert read(tmp_path / "c") == SAID
    assert [each.speaker for each in read_corpus(tmp_path / "c", load_settings())["train"]] == ["Ann", "Bob"]
    write("c/Talk.en.vtt", f"WEBVTT\n\n{cues}")
    assert "keep one" in read(tmp_path / "c")[0]


def test_a_speakers_initials_and_a_tier_of_coughs_lose_no_words(tmp_path):
    path = write_textgrid(tmp_path / "c/Talk.TextGrid", {"tx@AK": SAID[:1], "tx@MB": [(2.25, 3, "tatü")]})
    path.write_text(path.read_text(), "latin-1")
    assert read(tmp_path / "c", "data.encoding=latin-1") == [SAID[0], (2.25, 3, "tatü")]
    assert "--encoding" in read(tmp_path / "c")[0]
    write_textgrid(path, {"words": SAID, "other": [(3.5, 3.9, "<cough>")]})
    assert read(tmp_path / "c")[:2] == SAID


def test_sets_keep_their_own_names_beside_tables_of_other_things_and_sessions_are_one_speaker(write, tmp_path):
    for name in ("train_set/ann/day1", "train_set/ann/day2", "train_set/bob", "train_set/cat/day1", "test-clean/dan"):
        write_clip(tmp_path / f"c/{name}/1.wav")
        write(f"c/{name}/1.txt", "moja")
    write("c/metadata.json", '{"licence": "CC0"}')
    write("c/train_set/speaker_metadata.csv", "name,age\nann,30\n")
    found = read_corpus(tmp_path / "c", load_settings())
    assert {split: [each.speaker for each in found[split]] for split in found} == {
        "train": ["ann", "ann", "bob", "cat"],
        "test": ["dan"],
    }


def test_an_end_with_no_start_is_not_the_whole_file(write):
    assert "list.csv:2: start and end must be" in read(write("c/list.csv", "file,start,end,text\nTalk,,2,moja\n"))[0]


def test_one_metadata_file_over_the_folders_of_the_sets(write, tmp_path):
    write("c/metadata.csv", "file_name,transcription\ndata/train/a.wav,moja\ndata/test/b.wav,mbili\n")
    for name in ("train/a", "test/b"):
        write_clip(tmp_path / f"c/data/{name}.wav")
    assert [read(tmp_path / "c", split=split) for split in ("train", "test")] == [[(0, 0, "moja")], [(0, 0, "mbili")]]


def test_validate_names_every_problem_at_once_with_hours_by_gender_and_age(write, tmp_path):
    wave = np.sin(np.arange(16_000) / 5)
    for name, samples in {"loud": (3 * wave).clip(-1, 1), "faint": wave / 1000, "a": wave / 2, "b": wave / 2}.items():
        soundfile.write(tmp_path / f"c/{name}.wav", samples, 16_000)
    rows = [
        "loud,a,ann,F,23",
        "one, too, many, for, the, header",
        "faint,b,ann,female,27",
        "a,c,bob,m,",
        "b,d,bob,m,",
        "gone,e,bob,m,",
        "short",
    ]
    write("c/train.csv", "\n".join(["path,text,speaker,gender,age", *rows]))
    write("c/test/Talk.TextGrid", "not a grid")
    write_clip(tmp_path / "c/test/Talk.wav")
    output = ulimi("validate", tmp_path / "c", status=1)
    for problem in (
        "train.csv:3: 6 fields",
        "train.csv:8: 1 fields",
        "Talk.TextGrid: damaged",
        "loud: the audio is clipped",
        "faint: the audio is nearly silent",
        "b: the audio is a duplicate of a in train",
        "gone: the audio file is missing",
    ):
        assert problem in output
    table = [
        [cell.strip() for cell in line.split("|")[2:-1]] for line in output.splitlines() if line.startswith("| train")
    ]
    assert [[*row[:3], row[4]] for row in table] == [
        ["", "all", "4", "2"],
        ["gender", "female", "2", "1"],
        ["gender", "male", "2", "1"],
        ["age", "not given", "2", "1"],
        ["age", "20s", "2", "1"],
    ]
    assert "7 problems; 4 entries cannot be used" in output
