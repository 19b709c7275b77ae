#!/usr/bin/env python3
"""Settle how words are pronounced: by a dictionary, a language pack, plain letters or G2P."""

from ulimi.cli.step import Step, run_step
from ulimi.lexicon.build import make_pronouncer

STEP = Step(
    make_pronouncer,
    inputs=("data",),
    settings=("data.encoding", "lexicon.switches", "g2p"),
    files=("lexicon.lang", "lexicon.file", "lexicon.seed"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
