#!/usr/bin/env python3
"""Train a subspace GMM on speaker-adapted features."""

from ulimi.cli.step import Step, run_step
from ulimi.sgmm.train import train_sgmm

STEP = Step(
    train_sgmm,
    inputs=("data", "lexicon", "features"),
    settings=("sgmm", "train.leaf_frames", "align"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
