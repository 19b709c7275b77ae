"""The lattice-free MMI objective (Povey et al., 2016) and its gradient."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ulimi.arrays import Array
from ulimi.hmm.forward_backward import PhoneNet, chain, forward_backward

_RANGE = 30.0  # a score further below its frame's best counts as this far, so that probabilities stay in range


class Denominator(NamedTuple):
    net: PhoneNet
    initial: Array  # for each node


def lfmmi(scores: Tensor, pdfs: Array, allowed: Array, denominator: Denominator) -> tuple[Tensor, Tensor]:
    """The objective summed over scores [frames, sequences, pdfs], and the numerator's posteriors in that shape.

    A sequence says the phones whose first and looping pdfs are pdfs [2, phones, sequences], each only at the frames
    that allowed [1 + frames, phones, sequences] gives it. One that cannot is left out. The phones' own LM
    probability is a constant, and is not counted.
    """
    if not scores.isfinite().all():
        return scores.sum(), torch.zeros_like(scores)
    values = scores.detach().cpu()
    emissions = (values - values.amax(2, keepdim=True)).clamp_(min=-_RANGE).exp_().transpose(1, 2).contiguous()
    lanes, columns = emissions.shape[2], torch.from_numpy(pdfs).flatten(0, 1).expand(len(emissions), -1, -1)
    every, competing = forward_backward(
        denominator.net, emissions.numpy(), denominator.initial[:, None].repeat(lanes, 1)
    )
    heard = emissions.gather(1, columns).double().numpy() * np.tile(allowed[1:], (1, 2, 1))
    own, said = forward_backward(chain(pdfs.shape[1]), heard, allowed[0].astype(float))
    is_possible = np.isfinite(own)
    posteriors = torch.zeros_like(emissions).scatter_add_(1, columns, torch.from_numpy(said).float())
    gradient = posteriors - torch.from_numpy(competing * is_possible)
    slope = (scores * gradient.transpose(1, 2).to(scores.device)).sum()
    return float((own - every)[is_possible].sum()) + (slope - slope.detach()), posteriors.transpose(1, 2).to(
        scores.device
    )
