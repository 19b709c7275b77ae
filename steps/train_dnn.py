#!/usr/bin/env python3
"""Train a hybrid DNN on speaker-adapted features."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.needs import prepare_torch
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("cross_entropy"),
    inputs=("features", "previous"),
    settings=("dnn", "neural"),
    prepare=prepare_torch,
    trains=True,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
