#!/usr/bin/env python3
"""Train a TDNN-F by lattice-free MMI."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.needs import lacks, prepare_torch
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("lfmmi"),
    inputs=("features", "previous"),
    settings=("lfmmi", "neural", "train.leaf_frames"),
    hindrance=lambda settings: lacks("torch", "neural", 2),
    prepare=prepare_torch,
    trains=True,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
