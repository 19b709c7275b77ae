#!/usr/bin/env python3
"""Keep the iteration of sequence training that decodes dev best."""

from ulimi.cli.step import Step, run_step
from ulimi.systems.choose import choose_iteration

STEP = Step(
    choose_iteration,
    inputs=("data", "lexicon", "lm_folder", "features", "iterations"),
    settings=("decode", "score"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
