#!/usr/bin/env python3
"""Train a TDNN-F by lattice-free MMI."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.steps import train_lfmmi

STEP = Step(train_lfmmi, inputs=("features", "previous"), settings=("lfmmi", "neural", "train.leaf_frames"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
