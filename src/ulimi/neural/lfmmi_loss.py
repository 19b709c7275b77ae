"""The lattice-free MMI objective (Povey et al., 2016) and its gradient."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ulimi.arrays import Array
from ulimi.hmm.forward_backward import PhoneNet, chain, forward_backward

_RANGE = 30.0  # a score further below its frame's best counts as this far, so that probabilities stay in range
ForwardBackward = Callable[[tuple[Tensor, ...], Tensor, Tensor], tuple[Tensor, Tensor]]


class Denominator(NamedTuple):
    net: PhoneNet
    initial: Array  # for each node


def on_cpu(net: tuple[Tensor, ...], emissions: Tensor, initial: Tensor) -> tuple[Tensor, Tensor]:
    """Our own forward-backward, for tensors on any device."""
    arrays = PhoneNet(*(each.numpy() for each in net)), emissions.cpu().numpy(), initial.numpy()
    totals, posteriors = (torch.from_numpy(each).to(emissions.device) for each in forward_backward(*arrays))
    return totals, posteriors


def lfmmi(scores: Tensor, pdfs: Array, allowed: Array, denominator: Denominator,
          run: ForwardBackward = on_cpu) -> tuple[Tensor, Tensor]:  # fmt: skip
    """The objective summed over scores [frames, sequences, pdfs], and the numerator's posteriors in that shape.

    A sequence says the phones whose first and looping pdfs are pdfs [2, phones, sequences], each only at the frames
    that allowed [1 + frames, phones, sequences] gives it. One that cannot is left out. The phones' own LM
    probability is a constant, and is not counted.
    """
    if not scores.isfinite().all():
        return scores.sum(), torch.zeros_like(scores)
    values, mask = scores.detach(), torch.from_numpy(allowed)
    emissions = (values - values.amax(2, keepdim=True)).clamp_(min=-_RANGE).exp_().transpose(1, 2).contiguous()
    columns = torch.from_numpy(pdfs).to(scores.device).flatten(0, 1).expand(len(emissions), -1, -1)
    initial = torch.from_numpy(denominator.initial)[:, None].repeat(1, emissions.shape[2])
    every, competing = run(tuple(map(torch.from_numpy, denominator.net)), emissions, initial)
    heard = emissions.gather(1, columns).double() * mask[1:].repeat(1, 2, 1).to(scores.device)
    own, said = run(tuple(map(torch.from_numpy, chain(pdfs.shape[1]))), heard, mask[0].double())
    is_possible = own.isfinite()
    posteriors = torch.zeros_like(emissions).scatter_add_(1, columns, said.float()).transpose(1, 2)
    slope = (scores * (posteriors - (competing * is_possible).transpose(1, 2))).sum()
    return float((own - every)[is_possible].sum()) + (slope - slope.detach()), posteriors
