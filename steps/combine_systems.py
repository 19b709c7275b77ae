#!/usr/bin/env python3
"""Decode one system or two for the fewest expected errors, with word confidences."""

from ulimi.cli.step import Step, run_step
from ulimi.scoring.combine import combine

STEP = Step(
    combine,
    inputs=("data", "lexicon", "lm_folder", "lattices", "scores", "other_lattices", "other_scores"),
    optional=("other_lattices", "other_scores"),
    settings=("combine",),
    revision=3,
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
