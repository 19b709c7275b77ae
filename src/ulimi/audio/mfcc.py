"""Mel spectra and cepstra, with the values that Kaldi gives for --use-energy=false."""

import zlib
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ulimi.arrays import Array
from ulimi.audio.reader import SAMPLE_RATE

WINDOW, SHIFT, FFT_SIZE = 400, 160, 512  # samples
FRAME_SHIFT = SHIFT / SAMPLE_RATE
CEPSTRA, MEL_BINS, LIFTER, PREEMPHASIS, LOWEST_HZ = 13, 23, 22, 0.97, 20
_BLOCK = 256  # frames at a time, to stay in the CPU's cache


def _mel(hz: Array) -> Array:
    return 1127 * np.log1p(hz / 700)


def _mel_edges(bins: int) -> Array:
    low, high = _mel(np.array([LOWEST_HZ, SAMPLE_RATE / 2]))
    return np.linspace(low, high, bins + 2)


def mel_centres(bins: int) -> Array:
    """In Hz."""
    return 700 * np.expm1(_mel_edges(bins)[1:-1] / 1127)


@cache
def _mel_filters(bins: int) -> Array:
    """A row each for a frequency's real and imaginary part."""
    edges = _mel_edges(bins)
    distance = np.abs(_mel(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE))[:, None] - edges[1:-1])
    return np.maximum(0, 1 - distance / (edges[1] - edges[0])).astype(np.float32).repeat(2, axis=0)


_TAPER = (np.hanning(WINDOW) ** 0.85).astype(np.float32)
_LIFTER = 1 + LIFTER / 2 * np.sin(np.pi * np.arange(CEPSTRA) / LIFTER)
_COSINES = (scipy.fft.dct(np.eye(MEL_BINS), norm="ortho")[:, :CEPSTRA] * _LIFTER).astype(np.float32)


def mfcc(samples: Array, dither_seed: str | None = None) -> Array:
    """[frames, 13]."""
    return np.asarray(log_mel(samples, MEL_BINS, dither_seed) @ _COSINES)


def log_mel(samples: Array, bins: int, dither_seed: str | None = None) -> Array:
    """[frames, bins] from 16 kHz samples in [-1, 1]. Dither keeps digital silence from having no variance."""
    if len(samples) < WINDOW:
        return np.zeros((0, bins), np.float32)
    wave = samples.astype(np.float32, copy=False) * np.float32(32768)
    if dither_seed is not None:
        noise = np.random.default_rng(zlib.crc32(dither_seed.encode())).random(len(wave), np.float32)
        wave += noise * np.float32(12**0.5)  # unit variance; the mean goes with each frame's own
    offsets = sliding_window_view(wave, WINDOW)[::SHIFT].mean(1, keepdims=True) * np.float32(1 - PREEMPHASIS)
    wave[1:] -= np.float32(PREEMPHASIS) * wave[:-1]  # a frame's first sample differs, but the taper is 0 there
    frames = sliding_window_view(wave, WINDOW)[::SHIFT]
    energies = np.empty((len(frames), bins), np.float32)
    padded = np.zeros((_BLOCK, FFT_SIZE), np.float32)
    for start in range(0, len(frames), _BLOCK):
        block = slice(start, start + _BLOCK)
        size = len(frames[block])
        np.multiply(frames[block] - offsets[block], _TAPER, out=padded[:size, :WINDOW])
        spectrum = scipy.fft.rfft(padded[:size]).view(np.float32)
        energies[block] = np.square(spectrum, out=spectrum) @ _mel_filters(bins)
    return np.asarray(np.log(np.maximum(energies, np.finfo(np.float32).eps)))
