#!/usr/bin/env python3
"""Score a CTC system with no language model."""

from ulimi.cli.step import Step, run_step
from ulimi.scoring.greedy import score_greedily

STEP = Step(score_greedily, inputs=("data", "lexicon", "lm_folder", "letters"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
