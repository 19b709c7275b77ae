"""How large each network is and how long it trains, for so many hours. Nothing here needs torch."""

import math

from ulimi.stages.settings import Settings, or_auto

SPECTRUM = 40  # mel bins


def _within(value: float, least: int, most: int) -> int:
    return min(max(round(value), least), most)


def tdnnf_sizes(settings: Settings, section: str, hours: float) -> tuple[int, int, int]:
    """The width, the bottleneck and the layers."""
    width = or_auto(settings[f"{section}.width"], 64 * _within(4 * hours**0.25, 3, 24))
    return width, 16 * max(width // 6 // 16, 2), settings[f"{section}.layers"]


def lfmmi_epochs(settings: Settings, hours: float, has_encoder: bool) -> int:
    return or_auto(settings["lfmmi.epochs"], _within((18 if has_encoder else 36) / hours**0.4, 6, 80))


def ctc_epochs(settings: Settings, hours: float, is_trained: bool = False) -> int:
    return or_auto(settings["ctc.epochs"], _within((24 if is_trained else 40) / hours**0.4, 6, 100))


def wav2vec2_epochs(settings: Settings, hours: float) -> int:
    return or_auto(settings["wav2vec2.epochs"], _within(40 / hours**0.3, 6, 100))


def dnn_sizes(settings: Settings, hours: float) -> tuple[int, int]:
    """The width and the hidden layers."""
    width = or_auto(settings["dnn.width"], 64 * _within(6.5 * hours**0.33, 2, 32))
    return width, or_auto(settings["dnn.layers"], _within(3.5 + math.log2(hours) / 2, 2, 6))


def dnn_epochs(settings: Settings, hours: float) -> int:
    """With pretraining, the most."""
    return or_auto(settings["dnn.epochs"], 20 if settings["dnn.pretrain"] else _within(12 / hours**0.3, 4, 20))
