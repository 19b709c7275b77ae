#!/usr/bin/env python3
"""Decode dev and test into lattices of subwords."""

from ulimi.cli.step import Step, run_step
from ulimi.systems.decoding import decode_subwords

STEP = Step(
    decode_subwords,
    inputs=("model", "subwords", "features"),
    settings=("decode", "subword_decode", "fmllr", "align"),
    revision=2,
    wanted=lambda settings: settings["subword_decode.enabled"] is not False,
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
