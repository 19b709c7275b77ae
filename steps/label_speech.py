#!/usr/bin/env python3
"""Transcribe those with a CTC system, and add the surest to the training data."""

from ulimi.cli.step import Step, run_step
from ulimi.systems.self_training import label_speech

STEP = Step(
    label_speech,
    inputs=("data", "speech", "letters", "lm_folder", "scores", "subwords", "subword_scores"),
    optional=("subwords", "subword_scores"),
    settings=("self_training.share", "decode", "subword_decode", "combine"),
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
