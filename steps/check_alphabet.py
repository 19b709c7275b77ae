#!/usr/bin/env python3
"""List the transcripts' characters, and make the alphabet of a CTC model."""

from ulimi.cli.step import Step, run_step
from ulimi.lexicon.alphabet import check_alphabet

STEP = Step(check_alphabet, inputs=("data",), settings=("data.encoding",), files=("alphabet.file",))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
