"""Roughly how long each step takes. The rates were measured on the two cores of docs/benchmarks.md."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ulimi.neural import sizes
from ulimi.stages.jobs import usable_cores
from ulimi.stages.machine import core_gigaflops
from ulimi.stages.settings import Settings
from ulimi.stages.step import Task

_CORES, _GIGAFLOPS, _MOST_CORES = 2, 90, 8
_SPEECH = 0.8  # the share of recordings that is not silence


class Load(NamedTuple):
    """In hours."""

    train: float
    scored: float


def _has_encoder(task: Task) -> bool:
    return any(path and "encoder" in path.name for path in task.inputs)


def _tdnnf(settings: Settings, section: str, hours: float, epochs: int) -> float:
    width, bottleneck, layers = sizes.tdnnf_sizes(settings, section, hours)
    return hours * epochs * (4 + 10e-6 * 4 * width * bottleneck * layers)


def _lfmmi(task: Task, load: Load) -> float:
    hours = _SPEECH * load.train
    return _tdnnf(task.settings, "lfmmi", hours, sizes.lfmmi_epochs(task.settings, hours, _has_encoder(task)))


def _dnn(task: Task, load: Load) -> float:
    hours, settings = _SPEECH * load.train, task.settings
    width, layers = sizes.dnn_sizes(settings, hours)
    epochs = sizes.dnn_epochs(settings, hours) + layers * settings["dnn.pretrain"]
    return hours * epochs * 23e-6 * width * (layers * width + 500)


def _network_features(task: Task, load: Load) -> float:
    return (load.train if "train" in task.out.name else load.scored) * (145 if task.inputs[-1] else 2)


_SECONDS: dict[str, Callable[[Task, Load], float]] = {
    **dict.fromkeys(("train_mono", "train_tri", "train_lda_mllt", "train_sat"), lambda _, load: 5 * load.train),
    "clean_data": lambda _, load: 5 * load.train,
    "make_subwords": lambda _, load: 60,
    "train_neural_lm": lambda _, load: 250,
    "decode": lambda _, load: 40 * load.scored,
    "decode_subwords": lambda _, load: 200 * load.scored,
    "rescore_lattices": lambda _, load: 40 * load.scored,
    "train_sgmm": lambda _, load: 35 * load.train,
    "make_denominators": lambda _, load: 15 * load.train,
    "train_mmi": lambda _, load: 3 * load.train,
    "train_sgmm_mmi": lambda _, load: 25 * load.train,
    "train_dnn": _dnn,
    "train_dnn_smbr": lambda _, load: 60 * load.train,
    "choose_layer": lambda _, load: 45,
    "make_network_features": _network_features,
    "train_lfmmi": _lfmmi,
    "train_ctc": lambda task, load: _tdnnf(
        task.settings, "ctc", load.train, sizes.ctc_epochs(task.settings, load.train)
    ),
    "hear_letters": lambda task, load: (1200 if "wav2vec2" in task.out.parent.name else 5) * load.scored,
    "train_wav2vec2": lambda task, load: 3000 * load.train * sizes.wav2vec2_epochs(task.settings, load.train),
}


def seconds_for(tasks: Iterable[Task], load: Load, nj: int) -> float:
    """On this machine's CPU."""
    seconds = sum(_SECONDS[task.name](task, load) for task in tasks if task.name in _SECONDS)
    cores = min(nj, usable_cores(), _MOST_CORES)
    return seconds and seconds * (_CORES / cores) ** 0.8 * (_GIGAFLOPS / core_gigaflops()) ** 0.7
