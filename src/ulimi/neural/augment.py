"""Making features [time, batch, channels] sound like other speakers and rooms. Each sequence gets its own change."""

import torch
from torch import Tensor

from ulimi.audio.mfcc import mel_centres

_WARP = 0.15  # of frequencies, as by another length of vocal tract
_COLOUR = 0.3  # the size of a smooth change to the spectrum, in standard deviations
_BANDS, _BAND_SHARE = 2, 0.2  # SpecAugment (Park et al., 2019): masks, and the largest share that one hides
_SPREAD = 2.5  # of a log energy, which normalisation has made 1
_DECAY, _ECHO_FRAMES = (0.5, 0.9), 50  # of an echo, from frame to frame
_NOISE = (-2.5, 0.2)  # its level, in standard deviations from the mean
_HIDDEN = 0.22
_GAP_EVERY, _LONGEST_GAP = 60, 12  # frames


def _spans(count: int, longest: float, size: int, batch: int, device: torch.device) -> Tensor:
    """[batch, size]: false within `count` random spans."""
    widths = longest * torch.rand(count, batch, 1, device=device)
    starts, at = (size - widths) * torch.rand_like(widths), torch.arange(size, device=device)
    return ((at < starts) | (at >= starts + widths)).all(0)


def _colours(batch: int, bins: int, device: torch.device) -> Tensor:
    """[batch, bins]: smooth random curves."""
    places = (torch.arange(bins, device=device) + 0.5) / bins
    return torch.randn(batch, 4, device=device) @ torch.cos(torch.pi * torch.arange(4, device=device)[:, None] * places)


def add_room(spectra: Tensor) -> Tensor:
    """An echo for half of the sequences and a steady noise for all, added as energies. Means and spreads stay."""
    (frames, batch, bins), device = spectra.shape, spectra.device
    decay, lags = float(torch.empty(()).uniform_(*_DECAY)), torch.arange(frames, device=device)
    energies, tail = (_SPREAD * spectra).exp(), ((1 - decay) * decay**lags).where(lags < _ECHO_FRAMES, 0)
    with torch.autocast(device.type, enabled=False):
        echo = (tail[(lags[:, None] - lags).abs()].tril(-1) @ energies.flatten(1)).view_as(spectra)
    strength = (2 * torch.rand(batch, 1, device=device) - 1).relu().square() / 2
    level = torch.empty(batch, 1, device=device).uniform_(*_NOISE) + _COLOUR * _colours(batch, bins, device)
    heard = (energies + strength * echo + (_SPREAD * (level + 0.15 * torch.randn_like(spectra))).exp()).log()
    centred, own = heard - heard.mean(0), spectra - spectra.mean(0)
    return spectra.mean(0) + centred * (own.square().sum(0) / (centred.square().sum(0) + 1e-6)).sqrt()


def vary_spectra(spectra: Tensor) -> Tensor:
    """For normalised log mel spectra."""
    (_, batch, bins), device = spectra.shape, spectra.device
    centres, at = torch.tensor(mel_centres(bins), dtype=torch.float32, device=device), torch.arange(bins, device=device)
    mels = centres.div(700).log1p()
    warped = (centres * torch.empty(batch, 1, device=device).uniform_(1 - _WARP, 1 + _WARP)).div(700).log1p()
    sources = ((warped - mels[0]) / (mels[1] - mels[0])).clamp(0, bins - 1)
    spectra = torch.einsum("tbi,boi->tbo", spectra, (1 - (sources[..., None] - at).abs()).relu())
    colour = _COLOUR / 2 * _colours(batch, bins, device)
    return (spectra + colour) * _spans(_BANDS, _BAND_SHARE * bins, bins, batch, device)


def vary_channels(values: Tensor, noise: float) -> Tensor:
    """For channels in no order: each is scaled and shifted, and some are lost."""
    scale, shift = noise * torch.randn(2, *values.shape[1:], device=values.device)
    return torch.addcmul(shift, values, 1 + scale) * (torch.rand_like(scale) > noise / 2)


def mix_channels(values: Tensor, noise: float) -> Tensor:
    """As if a speaker's transform had been badly estimated."""
    _, batch, size = values.shape
    return values + torch.einsum(
        "tbi,bio->tbo", values, noise / size**0.5 * torch.randn(batch, size, size, device=values.device)
    )


def hide_one(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Some sequences lose one of two views of the speech, so that each view must serve alone."""
    draw = torch.rand(first.shape[1], 1, device=first.device)
    return first * (draw > _HIDDEN), second * (draw < 1 - _HIDDEN)


def hide_moments(values: Tensor) -> Tensor:
    frames, batch, _ = values.shape
    return values * _spans(frames // _GAP_EVERY, _LONGEST_GAP, frames, batch, values.device).T[..., None]
