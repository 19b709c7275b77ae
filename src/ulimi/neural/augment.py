"""Making features [time, batch, channels] sound like other speakers and rooms. Each sequence gets its own change."""

import torch
from torch import Tensor

from ulimi.audio.mfcc import mel_centres

_WARP = 0.15  # of frequencies, as by another length of vocal tract
_COLOUR = 0.3  # the size of a smooth change to the spectrum, in standard deviations
_BANDS, _BAND_SHARE = 2, 0.2  # SpecAugment (Park et al., 2019): masks, and the largest share that one hides
_GAP_EVERY, _LONGEST_GAP = 60, 12  # frames


def _spans(count: int, longest: float, size: int, batch: int, device: torch.device) -> Tensor:
    """[batch, size]: false within `count` random spans."""
    widths = longest * torch.rand(count, batch, 1, device=device)
    starts, at = (size - widths) * torch.rand_like(widths), torch.arange(size, device=device)
    return ((at < starts) | (at >= starts + widths)).all(0)


def vary_spectra(spectra: Tensor) -> Tensor:
    """For normalised log mel spectra."""
    (_, batch, bins), device = spectra.shape, spectra.device
    centres, at = torch.tensor(mel_centres(bins), dtype=torch.float32, device=device), torch.arange(bins, device=device)
    mels = centres.div(700).log1p()
    warped = (centres * torch.empty(batch, 1, device=device).uniform_(1 - _WARP, 1 + _WARP)).div(700).log1p()
    sources = ((warped - mels[0]) / (mels[1] - mels[0])).clamp(0, bins - 1)
    spectra = torch.einsum("tbi,boi->tbo", spectra, (1 - (sources[..., None] - at).abs()).relu())
    waves = torch.cos(torch.pi * torch.arange(4, device=device)[:, None] * (at + 0.5) / bins)
    colour = _COLOUR / 2 * torch.randn(batch, len(waves), device=device) @ waves
    return (spectra + colour) * _spans(_BANDS, _BAND_SHARE * bins, bins, batch, device)


def vary_channels(values: Tensor, noise: float) -> Tensor:
    """For channels in no order: each is scaled and shifted, and some are lost."""
    scale, shift = noise * torch.randn(2, *values.shape[1:], device=values.device)
    return torch.addcmul(shift, values, 1 + scale) * (torch.rand_like(scale) > noise / 2)


def hide_moments(values: Tensor) -> Tensor:
    frames, batch, _ = values.shape
    return values * _spans(frames // _GAP_EVERY, _LONGEST_GAP, frames, batch, values.device).T[..., None]
