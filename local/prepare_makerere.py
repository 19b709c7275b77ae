#!/usr/bin/env python3
"""Import the Luganda clips and texts of Makerere's Data4Good release."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.makerere import import_makerere

STEP = Step(import_makerere, inputs=("corpus",), settings=("data.allow_commands",), revision=2)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
