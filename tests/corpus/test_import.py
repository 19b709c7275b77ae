import numpy as np
import pytest
import soundfile
from helpers import shared, write_clip

from ulimi.corpus.alffa import import_alffa
from ulimi.corpus.custom import import_custom
from ulimi.corpus.kaldi import read_data_folder
from ulimi.corpus.manifest import read_split
from ulimi.corpus.table import read_table_of_clips
from ulimi.errors import UlimiError, raising
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import load_settings


def imported(corpus, out, importer=import_custom, *assignments):
    out.mkdir()
    importer(corpus, out, load_settings([], assignments), Jobs())
    return out


def summary(utterances):
    return [(each.id, each.speaker, each.text, each.start, each.seconds) for each in utterances]


@pytest.fixture
def kaldi_corpus(write, tmp_path):
    for split in ("train", "test"):
        write_clip(tmp_path / f"corpus/{split}/my clip.wav", 3, 8000, 2)
        write(f"corpus/{split}/wav.scp", "rec my clip.wav\n")
        write(f"corpus/{split}/text", "z/ŋ later\na first\n")
        write(f"corpus/{split}/utt2spk", "a ann\nz/ŋ zed\n")
        write(f"corpus/{split}/segments", "z/ŋ rec 2 -1\na rec 0,5 1.5\n")
    return tmp_path / "corpus"


def test_a_kaldi_folder_with_segments_and_then_its_manifests(kaldi_corpus, tmp_path):
    first = imported(kaldi_corpus, tmp_path / "first")
    second = imported(first, tmp_path / "second")
    expected = [("a", "ann", "first", 0.5, 1), ("z/ŋ", "zed", "later", 2, 1)]
    assert summary(read_split(first, "train")) == summary(read_split(second, "test")) == expected


def test_lhotse_reads_our_manifests_and_we_read_its_own(kaldi_corpus, tmp_path):
    lhotse = pytest.importorskip("lhotse", reason="needs lhotse, from the oracles extra")
    ours = imported(kaldi_corpus, tmp_path / "ours")
    recordings, supervisions = (
        lhotse.load_manifest(ours / f"{kind}_train.jsonl.gz") for kind in ("recordings", "supervisions")
    )
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    for split in ("train", "test"):
        (folder := tmp_path / "theirs" / split).mkdir(parents=True)
        lhotse.RecordingSet.from_recordings(
            [lhotse.Recording.from_file(kaldi_corpus / "train/my clip.wav", "rec")]
        ).to_file(folder / "recordings.jsonl.gz")
        supervisions.to_file(folder / "supervisions.jsonl.gz")
    again = imported(tmp_path / "theirs", tmp_path / "again")
    assert summary(read_split(again, "train")) == summary(read_split(ours, "train"))


def test_a_bad_segment_names_its_line(kaldi_corpus, write):
    write("corpus/train/segments", "\na rec 0.5\n")
    with pytest.raises(UlimiError, match="segments:2: "):
        list(raising(read_data_folder(kaldi_corpus / "train", load_settings())))


@pytest.mark.parametrize(
    "table",
    [
        'path,sentence,speaker\na.wav,"moja, mbili",ann\n',
        "My corpus\r\n\r\nSpeaker ID;Transcript;File name\r\n;;\r\nann;moja, mbili;a.wav\r\n",
        "\ufeffclient_id\tpath\tsentence\nann\ta.wav\tmoja, mbili\n",
    ],
)
def test_a_spreadsheet_however_it_was_saved(write, tmp_path, table):
    clip = write_clip(tmp_path / "clips/a.wav")
    (found,) = read_table_of_clips(write("train.csv", table), "utf-8")
    assert (found.id, found.speaker, found.text, found.audio) == ("a", "ann", "moja, mbili", str(clip))


@pytest.mark.parametrize("rows", ["a.wav,moja, mbili\n", 'a.wav,"moja\nb.wav,mbili\n'])
def test_a_stray_comma_or_quotation_mark_does_not_lose_words(write, rows):
    with pytest.raises(UlimiError, match=r"train\.csv:2: "):
        list(raising(read_table_of_clips(write("train.csv", f"path,text\n{rows}"), "utf-8")))


def test_audio_beside_transcripts(write, tmp_path):
    for split in ("Train", "test"):
        write_clip(tmp_path / f"corpus/{split}/ann/clip 1.flac")
        write(f"corpus/{split}/ann/clip 1.txt", "moja\nmbili\n")
        write(f"corpus/{split}/ann/._clip 1.flac", "not audio")
    found = read_split(imported(tmp_path / "corpus", tmp_path / "out"), "train")
    assert summary(found) == [("ann/clip_1", "ann", "moja mbili", 0, 1)]


def test_alffa_swahili_is_found_by_name_with_broadcasts_as_speakers(tmp_path):
    out = imported(shared("speech/alffa"), tmp_path / "out", import_alffa, "alffa.language=swahili")
    present = [each for each in read_split(out, "train") if each.seconds]
    assert (len(present), {each.speaker for each in present}) == (205, {"SWH-05-20101106"})


def test_a_segment_may_name_its_channel_and_a_repeated_row_counts_once(write, tmp_path):
    soundfile.write(tmp_path / "call.wav", np.tile([0.25, -0.5], (16000, 1)), 16000)
    write("corpus/train/wav.scp", f"call {tmp_path}/call.wav\n")
    write("corpus/train/text", "a moja\nb mbili\n")
    write("corpus/train/segments", "a call -0.01 0.5 1\nb call 0.5 1\n")
    write("corpus/test.csv", "path,text\n" + f"{tmp_path}/call.wav,tatu\n" * 2)
    out = imported(tmp_path / "corpus", tmp_path / "out")
    assert [set(each.samples()[0]) for each in read_split(out, "train")] == [{-0.5}, {-0.125}]
    assert len(read_split(out, "test")) == 1
