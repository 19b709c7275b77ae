"""Audio files to mono samples."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import soundfile
import soxr

from ulimi.arrays import Array
from ulimi.errors import UlimiError

SAMPLE_RATE = 16_000
MAX_SECONDS = 600  # of one utterance; a recording that is cut into segments may have any length
SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aiff", ".aif")


class UnusableAudio(UlimiError):
    """The message is the reason, without the file's name."""


@dataclass(frozen=True)
class Header:
    """What a file says of itself. MP3 files misstate their length."""

    rate: int = SAMPLE_RATE
    samples: int = 0
    channels: int = 1

    @property
    def seconds(self) -> float:
        return self.samples / self.rate


@contextmanager
def _opened(path: str) -> Iterator[soundfile.SoundFile]:
    if path.endswith("|"):
        raise UnusableAudio("the audio is a command, which is never run; give the file's path")
    if not os.path.isfile(path):
        raise UnusableAudio("the audio file is missing")
    if not os.path.getsize(path):
        raise UnusableAudio("the audio file is empty")
    try:
        with soundfile.SoundFile(os.fsencode(path)) as file:
            yield file
    except (soundfile.SoundFileError, TypeError) as error:  # TypeError: a .raw file, which has no header
        raise UnusableAudio("the audio file is corrupt, or not in a format that can be read") from error


def read_header(path: str) -> Header:
    """The header, or an empty one if the file cannot be opened: `read_audio` gives the reason."""
    try:
        with _opened(path) as file:
            return Header(file.samplerate, file.frames, file.channels)
    except UnusableAudio:
        return Header()


def read_audio(
    path: str, start: float = 0.0, seconds: float | None = None, channel: int | None = None
) -> tuple[Array, int]:
    """Float32 samples and their rate: `seconds` from `start`, or all to the end. With no `channel`, all are mixed."""
    with _opened(path) as file:
        rate, first = file.samplerate, round(start * file.samplerate)
        if first and first >= file.frames:
            raise UnusableAudio("the segment starts after the recording ends")
        wanted = file.frames - first if seconds is None else min(round(seconds * rate), file.frames - first)
        if first:
            file.seek(first)
        samples = _finite(file.read(min(wanted, MAX_SECONDS * rate + 1), "float32", always_2d=True))
    if len(samples) > MAX_SECONDS * rate:
        raise UnusableAudio(f"the utterance is longer than {MAX_SECONDS} s; cut it into segments")
    if not len(samples):
        raise UnusableAudio("the audio holds no samples")
    if channel is not None and not 0 <= channel < samples.shape[1]:
        raise UnusableAudio(f"the audio has no channel {channel}")
    if channel is None and samples.shape[1] > 1:
        return samples.mean(1), rate
    return np.ascontiguousarray(samples[:, channel or 0]), rate


def read_blocks(path: str, seconds: int) -> Iterator[tuple[Array, int]]:
    """A recording of any length, mixed, that many seconds at a time."""
    with _opened(path) as file:
        while len(samples := file.read(seconds * file.samplerate, "float32", always_2d=True)):
            yield _finite(samples).mean(1), file.samplerate


def _finite(samples: Array) -> Array:
    if not np.isfinite(samples).all():
        raise UnusableAudio("the audio holds values that are not numbers")
    return samples


def resample(samples: Array, rate: int) -> Array:
    return samples if rate == SAMPLE_RATE else np.asarray(soxr.resample(samples, rate, SAMPLE_RATE))
