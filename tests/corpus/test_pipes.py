import pytest
from helpers import ulimi, write_clip

from ulimi.corpus.manifest import read_split
from ulimi.corpus.pipes import understood


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sox a.mp3 -t wav -r 16000 -b 16 -c 1 - |", ("a.mp3", None)),
        ("/usr/bin/sox -t flac 'my clip.flac' -t wav - remix 2 |", ("my clip.flac", 1)),
        ("ffmpeg -v 8 -i /x/a#1.m4a -f wav -acodec pcm_s16le -ar 16000 -ac 1 -|", ("/x/a#1.m4a", None)),
        ("ffmpeg -threads 1 -i a.wav -ar 8000 -map_channel 0.0.0 -f wav -threads 1 pipe:1 |", ("a.wav", 0)),
        ("flac -c -d -s a.flac |", ("a.flac", None)),
        ("/opt/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 a.sph | sox -t wav - -r 16k -t wav - |", ("a.sph", 1)),
        ("sox a.wav -t wav - speed 0.9 |", None),
        ("sox a.wav b.wav -t wav - |", None),
        ("sox -t raw -r 8000 a.pcm -t wav - |", None),
        ("ffmpeg -ss 3 -i a.mp3 -f wav - |", None),
        ("flac -cd a.flac; rm x |", None),
        ("cat a.wav > b.wav |", None),
        ("cat $(ls) |", None),
        ("cat a.wav | cat b.wav |", None),
        ("sox 'a.wav -t wav - |", None),
        ("|", None),
    ],
)
def test_only_plain_decoding_is_understood(command, expected):
    assert understood(command) == expected


def test_another_command_runs_only_when_allowed_and_then_only_once(tmp_path, write):
    clip = write_clip(tmp_path / "a.wav")
    for split in ("train", "dev", "test"):
        write(f"c/{split}/wav.scp", f"a sox {clip} -t wav - |\nb echo >> {tmp_path}/ran && cat {clip} |\n")
        write(f"c/{split}/text", "a moja\nb mbili\n")
    arguments = "run", "custom", "--corpus", tmp_path / "c", "--work", tmp_path / "w", "--stop-stage", "features"
    assert "--allow-commands runs it" in ulimi(*arguments)
    assert not (tmp_path / "ran").exists()
    ulimi(*arguments, "--allow-commands")
    assert [each.seconds for each in read_split(tmp_path / "w/data/valid", "train")] == [1, 1]
    assert (tmp_path / "ran").read_text() == "\n"
