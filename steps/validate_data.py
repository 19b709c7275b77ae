#!/usr/bin/env python3
"""Check every clip and transcript, normalise the text, and hold out dev if there is none."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.validate import validate

STEP = Step(
    validate,
    inputs=("imported",),
    settings=("data.encoding", "data.dev_speakers", "data.test_speakers", "lexicon.switches"),
    files=("lexicon.lang", "lexicon.file", "lexicon.seed", "lm.file"),
    revision=2,
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
