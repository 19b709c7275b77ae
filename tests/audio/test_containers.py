import numpy as np
import pytest
import soundfile
from helpers import encode, write_clip

from ulimi.audio.reader import UnusableAudio, read_audio, read_header

RATE = 48_000
SWEEP = 0.3 * np.sin(2 * np.pi * (100 + 20 * (time := np.arange(6 * RATE) / RATE)) * time)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.m4a", "aac", {}),
        ("a.3gp", "aac", {}),
        ("a.webm", "libopus", {}),
        ("live.webm", "libopus", {"options": {"live": "1"}}),
        ("misnamed.wav", "aac", {"format": "mp4"}),
    ],
)
def test_a_phones_recording_and_any_segment_of_it(tmp_path, name, codec, options):
    path = str(encode(tmp_path / name, SWEEP, RATE, codec, **options))
    assert read_header(path).seconds == pytest.approx(6, abs=0.05)
    for start, seconds in ((0, None), (0.2, 1), (4.25, 1.5)):
        samples, rate = read_audio(path, start, seconds)
        assert (rate, len(samples) / RATE) == (RATE, pytest.approx(seconds or 6, abs=0.05))
        wanted = SWEEP[round(start * RATE) :][: RATE - 200]
        assert (
            max(np.corrcoef(samples[lag:][: len(wanted) - 100], wanted[50:-50])[0, 1] for lag in range(0, 101, 5))
            > 0.95
        )


@pytest.mark.parametrize("stated", [0, 16_000])
def test_a_wav_header_that_understates_the_length(tmp_path, stated):
    path = write_clip(tmp_path / "a.wav", channels=1)
    whole, content = read_audio(str(path))[0], path.read_bytes()
    path.write_bytes(content + b"LIST" + (400).to_bytes(4, "little") + bytes(400))
    assert len(read_audio(str(path))[0]) == 16_000
    path.write_bytes(content[:40] + stated.to_bytes(4, "little") + content[44:])
    assert (read_audio(str(path))[0] == whole).all()
    assert (read_audio(str(path), 0.75, 0.2)[0] == whole[12_000:15_200]).all()


def test_an_mp3_of_variable_rate_that_does_not_count_its_frames(tmp_path):
    samples = np.append(np.random.default_rng(0).normal(size=RATE) / 5, SWEEP[: 4 * RATE] / 100)
    soundfile.write(path := tmp_path / "a.mp3", samples, RATE, bitrate_mode="VARIABLE", compression_level=0.5)
    path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4)))
    assert len(read_audio(str(path))[0]) / RATE == pytest.approx(5, abs=0.1)


def test_a_playlist_does_not_bring_in_another_file(tmp_path, write):
    write_clip(tmp_path / "other.wav")
    with pytest.raises(UnusableAudio, match="corrupt"):
        read_audio(str(write("list.m4a", "ffconcat version 1.0\nfile other.wav\n")))
