"""Fits a line, alone or under torchrun, and prints the weights."""

import sys
from pathlib import Path

import torch

from ulimi.neural.loop import Training, fit
from ulimi.neural.team import joined
from ulimi.stages.jobs import Jobs
from ulimi.stages.launch import is_follower


def fitted(out):
    torch.manual_seed(0)
    model = torch.nn.ModuleList([torch.nn.Linear(3, 1), torch.nn.Linear(1, 1)])  # the second is never used

    def loss(batch):
        points = torch.randn(4, 3)
        return (model[0](points) - points.sum(1, keepdim=True)).square().mean() * (torch.nan if batch == 5 else 1)

    fit(model, loss, None, Training(80, 0.1, accumulate=4), out, Jobs())
    return model[0].weight[0].tolist()


if __name__ == "__main__":
    with joined(torch.device("cpu")):
        weights = fitted(Path(sys.argv[1]))
    Path(sys.argv[1], f"weights {is_follower()}").write_text(str(weights))
