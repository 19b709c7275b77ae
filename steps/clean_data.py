#!/usr/bin/env python3
"""Rank training utterances by how badly their transcripts fit, and leave out the worst."""

from ulimi.cli.step import Step, run_step
from ulimi.gmm.cleaning import clean
from ulimi.stages.settings import is_enabled

STEP = Step(
    clean,
    inputs=("data", "features", "model"),
    settings=("clean.threshold", "clean.most", "clean.keep"),
    wanted=lambda settings: is_enabled(settings, "clean"),
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
