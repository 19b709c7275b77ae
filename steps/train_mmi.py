#!/usr/bin/env python3
"""Train a GMM further by boosted MMI."""

from ulimi.cli.step import Step, run_step
from ulimi.gmm.mmi import train_mmi

STEP = Step(
    train_mmi,
    inputs=("features", "previous", "denominators"),
    settings=("mmi", "denominator.lm_weight"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
