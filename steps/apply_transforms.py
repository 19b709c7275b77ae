#!/usr/bin/env python3
"""Write the features that a speaker-adapted GMM sees, for later models."""

from ulimi.cli.step import Step, run_step
from ulimi.gmm.speakers import apply_transforms

STEP = Step(apply_transforms, inputs=("model", "features", "lattices"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
