#!/usr/bin/env python3
"""Make the lattices that sequence training learns from."""

from ulimi.cli.step import Step, run_step
from ulimi.systems.denominators import make_denominators

STEP = Step(make_denominators, inputs=("data", "lexicon", "features", "model"), settings=("denominator", "align"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
