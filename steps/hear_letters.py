#!/usr/bin/env python3
"""Store a CTC network's probabilities of each letter, for decoding."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("hear", "hear"),
    inputs=("model", "data"),
    settings=("neural.device",),
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
