"""The steps that train acoustic networks. torch is imported only when one runs."""

from pathlib import Path

from ulimi.neural.needs import require_torch
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings


def train_dnn(features: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    require_torch()
    from ulimi.neural.cross_entropy import train

    train(features, out, settings, jobs)


def train_dnn_smbr(features: Path, previous: Path, denominators: Path, out: Path, settings: Settings,
                   jobs: Jobs) -> None:  # fmt: skip
    require_torch()
    from ulimi.neural.smbr import train

    train(features, previous, denominators, out, settings, jobs)


def train_lfmmi(features: Path, previous: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    require_torch()
    from ulimi.neural.lfmmi import train

    train(features, previous, out, settings, jobs)
