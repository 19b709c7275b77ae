#!/usr/bin/env python3
"""Choose the LM weight and penalty on dev, and score dev and test."""

from ulimi.cli.step import Step, run_step
from ulimi.scoring.evaluate import evaluate

STEP = Step(evaluate, inputs=("data", "lexicon", "lm_folder", "lattices"), settings=("score",), revision=3)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
