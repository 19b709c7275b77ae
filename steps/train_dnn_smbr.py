#!/usr/bin/env python3
"""Train a hybrid DNN further by sMBR."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.needs import prepare_torch
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("smbr"),
    inputs=("features", "previous", "denominators"),
    settings=("dnn_smbr", "neural", "denominator.lm_weight"),
    prepare=prepare_torch,
    trains=True,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
