#!/usr/bin/env python3
"""Put a log mel spectrum, and any encoder's features, beside the adapted ones."""

from ulimi.cli.step import Step, run_step
from ulimi.neural.network_features import make_network_features

STEP = Step(
    make_network_features,
    inputs=("data", "adapted", "encoder"),
    optional=("encoder",),
    settings=("neural.device",),
    place="gpu",
)

if __name__ == "__main__":
    run_step(__file__, __doc__, STEP)
