#!/usr/bin/env python3
"""Rescore lattices with a larger n-gram, a neural LM, pauses and durations."""

from ulimi.cli.step import Step, run_step
from ulimi.scoring.second_pass import rescore_lattices
from ulimi.stages.settings import is_enabled

STEP = Step(
    rescore_lattices,
    inputs=("data", "lm_folder", "habits", "neural_lm", "lattices", "scores"),
    optional=("habits", "neural_lm"),
    settings=("rescore", "data.encoding"),
    files=("rescore.lm",),
    wanted=lambda settings: is_enabled(settings, "rescore"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
