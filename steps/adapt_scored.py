#!/usr/bin/env python3
"""Write dev and test under the transforms that decoding found."""

from ulimi.cli.step import Step, run_step
from ulimi.gmm.speakers import adapt_scored

STEP = Step(adapt_scored, inputs=("model", "features", "lattices"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
