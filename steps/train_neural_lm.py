#!/usr/bin/env python3
"""Train a small LSTM language model on subwords."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.lm_step import is_wanted, prepare, train_neural_lm

STEP = Step(
    train_neural_lm,
    inputs=("subwords",),
    settings=("neural_lm", "neural.device"),
    wanted=is_wanted,
    prepare=prepare,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
