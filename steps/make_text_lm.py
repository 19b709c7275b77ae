#!/usr/bin/env python3
"""Estimate an n-gram model from the corpus's own text alone."""

from ulimi.cli.step import Step, run_step
from ulimi.lm.build import make_text_lm

STEP = Step(
    make_text_lm,
    inputs=("data",),
    settings=("lm.order", "lm.prune", "lm.most_ngrams", "lm.exclude_scored", "data.encoding"),
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
