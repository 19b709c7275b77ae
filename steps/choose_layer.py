#!/usr/bin/env python3
"""Choose the layer of a pretrained encoder that tells units apart best on dev."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.encoder_layer import choose_layer
from ulimi.neural.needs import lacks, prepare_pretrained

STEP = Step(
    choose_layer,
    inputs=("data", "train", "scored"),
    settings=("encoder", "neural.device"),
    files=("encoder.model",),
    hindrance=lambda settings: lacks("transformers", "pretrained", 4),
    prepare=prepare_pretrained("encoder.model"),
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
