#!/usr/bin/env python3
"""Estimate a recipe's language model, or take in a given one."""

from ulimi.cli.step import Step, run_step
from ulimi.lm.build import make_lm

STEP = Step(
    make_lm,
    inputs=("data",),
    settings=("lm", "data.encoding", "rescore.lm"),
    files=("lm.file", "lm.text"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
