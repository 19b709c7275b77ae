"""Pretraining a stack of sigmoid layers as restricted Boltzmann machines (Hinton, 2010)."""

import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from ulimi.neural.dnn import Network
from ulimi.neural.loop import Training, fit
from ulimi.stages.jobs import Jobs

_GAUSSIAN_RATE, _BERNOULLI_RATE, _MOMENTUM, _DECAY = 0.004, 0.16, 0.9, 2e-4


class Rbm(nn.Module):
    """Binary hidden units over visible ones that are binary too, or Gaussian with unit variance."""

    def __init__(self, layer: nn.Linear, is_gaussian: bool) -> None:
        super().__init__()
        self.layer, self.is_gaussian = layer, is_gaussian
        self.visible_bias = nn.Parameter(layer.weight.new_zeros(layer.in_features))

    def free_energy(self, visible: Tensor, inputs: Tensor) -> Tensor:
        """Less the Gaussians' term in `visible` alone. `inputs` are the hidden units'."""
        return -(visible * self.visible_bias).sum(1) - nn.functional.softplus(inputs.float()).sum(1)

    def reconstruct(self, inputs: Tensor) -> Tensor:
        """The visible units' means, after drawing the hidden ones."""
        hidden = torch.rand(inputs.shape, device=inputs.device).lt_(inputs.sigmoid())
        visible = hidden @ self.layer.weight + self.visible_bias
        return visible if self.is_gaussian else visible.sigmoid()

    def forward(self, visible: Tensor) -> Tensor:
        """A loss whose gradient is that of contrastive divergence with one step."""
        inputs = self.layer(visible)
        with torch.no_grad():
            dreamt = self.reconstruct(inputs)
        return (self.free_energy(visible, inputs) - self.free_energy(dreamt, self.layer(dreamt))).mean()


def pretrain(network: Network, windows: Callable[[int], Tensor], steps: int, bfloat16: bool, out: Path,
             jobs: Jobs) -> None:  # fmt: skip
    """Train each hidden layer on the output of those below. The first, which learns slowest, gets twice the steps."""
    for depth, layer in enumerate(network.linears[:-1]):
        rbm = Rbm(layer, is_gaussian=depth == 0)

        def visible(step: int, depth: int = depth) -> Tensor:
            with torch.no_grad():
                return network.hidden(windows(step), depth).float()

        if depth:
            rbm.visible_bias.data = torch.cat([visible(step) for step in range(4)]).mean(0).logit(1e-3)
        rate, count = (_BERNOULLI_RATE, steps) if depth else (_GAUSSIAN_RATE, 2 * steps)
        training = Training(count, rate, optimiser="sgd", momentum=_MOMENTUM, weight_decay=_DECAY, clip=math.inf,
                            bfloat16=bfloat16, name=f"RBM {depth + 1}")  # fmt: skip
        fit(rbm, lambda step, rbm=rbm: rbm(visible(step)), None, training, out, jobs)  # type: ignore[misc]
