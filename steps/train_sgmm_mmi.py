#!/usr/bin/env python3
"""Train a subspace GMM further by boosted MMI."""

from ulimi.cli.step import Step, run_step
from ulimi.sgmm.mmi import train_sgmm_mmi

STEP = Step(
    train_sgmm_mmi,
    inputs=("features", "previous", "denominators"),
    settings=("sgmm_mmi", "denominator.lm_weight"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
