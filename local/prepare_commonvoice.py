#!/usr/bin/env python3
"""Import a locale of Common Voice."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.commonvoice import import_commonvoice

STEP = Step(import_commonvoice, inputs=("corpus",), settings=("commonvoice", "data.allow_commands"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
