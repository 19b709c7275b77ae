#!/usr/bin/env python3
"""Add the training speech of other corpora, in any language."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.pool import pool_corpora

STEP = Step(
    pool_corpora,
    inputs=("data",),
    files=("multilingual.corpora",),
    wanted=lambda settings: bool(settings["multilingual.corpora"]),
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
