#!/usr/bin/env python3
"""Train a TDNN-F to spell, by CTC."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.needs import prepare_torch
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("ctc_tdnnf"),
    inputs=("data", "alphabet", "previous"),
    optional=("alphabet", "previous"),
    settings=("ctc", "neural"),
    files=("ctc.init",),
    prepare=prepare_torch,
    trains=True,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
