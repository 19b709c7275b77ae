#!/usr/bin/env python3
"""Import an ALFFA corpus and its lexicon."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.alffa import import_alffa

STEP = Step(import_alffa, inputs=("corpus",), settings=("alffa", "data.encoding", "data.allow_commands"), revision=2)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
