#!/usr/bin/env python3
"""Choose the layer of a pretrained encoder that tells units apart best on dev."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.encoder_layer import choose_layer

STEP = Step(
    choose_layer, inputs=("data", "train", "scored"), settings=("encoder", "neural.device"), files=("encoder.model",)
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
