#!/usr/bin/env python3
"""Write the training features as a speaker-adapted GMM sees them."""

from ulimi.cli.step import Step, run_step
from ulimi.gmm.speakers import adapt_train

STEP = Step(adapt_train, inputs=("model", "features"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
