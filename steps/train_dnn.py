#!/usr/bin/env python3
"""Train a hybrid DNN on speaker-adapted features."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.steps import train_dnn

STEP = Step(train_dnn, inputs=("features",), settings=("dnn", "neural"))

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
