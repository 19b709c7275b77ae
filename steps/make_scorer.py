#!/usr/bin/env python3
"""Estimate the longer n-gram model that CTC systems are decoded with."""

from ulimi.cli.step import Step, run_step
from ulimi.lm.build import make_scorer

STEP = Step(
    make_scorer,
    inputs=("data",),
    settings=("lm", "scorer", "data.encoding", "rescore.lm"),
    files=("lm.file", "lm.text"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
