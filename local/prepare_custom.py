#!/usr/bin/env python3
"""Import train, dev and test from Kaldi folders, manifests, spreadsheets or audio beside text."""

from ulimi.cli.step import Step, run_step
from ulimi.corpus.custom import import_custom

STEP = Step(
    import_custom,
    inputs=("corpus",),
    settings=("data.encoding", "data.allow_commands", "data.tiers", "data.kaldi_features"),
    revision=2,
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
