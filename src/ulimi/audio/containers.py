"""What phones and browsers record (m4a, 3gp, webm and others), decoded by FFmpeg's libraries."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av
import numpy as np

from ulimi.arrays import Array

# Containers that hold their own audio. A playlist could make FFmpeg open other files and addresses.
_FORMATS = "mov,matroska,amr,aac,asf,ogg,wav,nistsphere,avi"
_LEAD_IN = 0.5  # seconds decoded before a segment, which a codec needs to settle


class Recording:
    """The part of soundfile.SoundFile that we use."""

    def __init__(self, container: Any) -> None:
        self._container, self._stream = container, container.streams.audio[0]
        self._decoded = container.decode(self._stream)
        first = next(self._decoded)  # only a decoded frame gives the true rate
        self.samplerate, self.channels, self._origin = first.sample_rate, len(first.layout.channels), first.time or 0
        self._convert = av.AudioResampler("fltp", first.layout, first.sample_rate)
        self._held = self._samples(first)
        self.frames = round((container.duration or 0) / av.time_base * self.samplerate)  # a browser writes none

    def _samples(self, frame: Any) -> Array:
        parts = [each.to_ndarray().T for each in self._convert.resample(frame)]
        return np.concatenate([np.zeros((0, self.channels), np.float32), *parts])

    def seek(self, sample: int) -> None:
        if (seconds := sample / self.samplerate - _LEAD_IN) > 0:
            self._container.seek(int((seconds + self._origin) / self._stream.time_base), stream=self._stream)
            self._decoded = self._container.decode(self._stream)
            if (frame := next(self._decoded, None)) is None:
                self._held = self._held[:0]
                return
            self._held = self._samples(frame)
            sample -= round((frame.time - self._origin) * self.samplerate)
        self.read(max(sample, 0))

    def read(self, frames: int, dtype: str = "float32", always_2d: bool = True) -> Array:
        parts, count = [self._held], len(self._held)
        while count < frames and (frame := next(self._decoded, None)) is not None:
            parts.append(self._samples(frame))
            count += len(parts[-1])
        samples, self._held = np.split(np.concatenate(parts), [frames])
        return samples


@contextmanager
def opened(path: str, misleading: str | None = None) -> Iterator[Recording]:
    """`misleading` names a format whose stated length is not to be believed. Raises ValueError if it cannot decode."""
    options = {"format_whitelist": misleading or _FORMATS, **({"ignore_length": "1"} if misleading == "wav" else {})}
    try:
        with open(path, "rb") as file, av.open(file, "r", misleading, options) as container:
            recording = Recording(container)
            recording.frames *= not misleading
            yield recording
    except (av.FFmpegError, IndexError, StopIteration) as error:
        raise ValueError(str(error)) from error
