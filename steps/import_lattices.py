#!/usr/bin/env python3
"""Read Kaldi's lattices of dev and test, in text form, for scoring and rescoring."""

from ulimi.cli.step import Step, run_step
from ulimi.exchange.lattices import import_lattices

STEP = Step(import_lattices, inputs=("data", "archive", "words"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
