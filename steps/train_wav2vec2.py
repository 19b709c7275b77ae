#!/usr/bin/env python3
"""Fine-tune a checkpoint of the wav2vec2 family to spell, by CTC."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.needs import lacks, lacks_gpu, prepare_pretrained, require_transformers
from ulimi.neural.steps import with_torch

STEP = Step(
    with_torch("wav2vec2", require=require_transformers),
    inputs=("data", "alphabet", "previous"),
    optional=("alphabet", "previous"),
    settings=("wav2vec2", "neural"),
    files=("wav2vec2.model",),
    hindrance=lambda settings: lacks_gpu(settings, 16) or lacks("transformers", "pretrained", 16),
    prepare=prepare_pretrained("wav2vec2.model"),
    trains=True,
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
