#!/usr/bin/env python3
"""Choose subwords on dev, and make their lexicon and language model."""

from ulimi.cli.step import Step, run_step
from ulimi.lexicon.subword_build import make_subwords
from ulimi.stages.settings import is_enabled

STEP = Step(
    make_subwords,
    inputs=("pronouncer", "lm_folder"),
    settings=("subword", "g2p", "lm.prune", "lm.most_ngrams"),
    wanted=lambda settings: is_enabled(settings, "subword"),
    place="node",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
