#!/usr/bin/env python3
"""Decode dev and test into lattices with any acoustic model."""

from ulimi.cli.step import Step, run_step
from ulimi.systems.decoding import decode

STEP = Step(
    decode, inputs=("model", "lexicon", "lm_folder", "features"), settings=("decode", "fmllr", "align"), revision=2
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
