from pathlib import Path

import pytest

from ulimi import extras
from ulimi.cli.recipe import read_recipe
from ulimi.errors import UlimiError
from ulimi.neural import needs
from ulimi.stages.settings import load_settings

LADDER = ["mono", "tri", "lda_mllt", "sat"]


def scored(recipe="custom", systems=(), start=None, stop=None, settings=()):
    plan = read_recipe(recipe).plan(Path("corpus"), Path("work"), load_settings([], ["lm.file=given", *settings]))
    return [task.out.parent.name for _, task in plan.select(systems, start, stop) if task.out.name == "scores"]


@pytest.fixture(autouse=True)
def laptop(monkeypatch):
    monkeypatch.setattr(needs, "memory_gigabytes", lambda: 16)
    monkeypatch.setattr(needs, "gpu_gigabytes", lambda: 0)
    monkeypatch.setattr(extras, "obtainable", lambda module: True)


@pytest.mark.parametrize(
    ("systems", "start", "stop", "expected"),
    [
        ([], None, None, [*LADDER, "lfmmi+encoder"]),
        ([], 60, 75, LADDER[:3]),
        ([], None, 80, LADDER),
        ([], None, 999, [*LADDER, "lfmmi+encoder"]),
        ([], None, 100, [*LADDER, "mmi", "sgmm"]),
        ([], 100, 100, [*LADDER, "sgmm"]),
        (["dnn_smbr"], None, None, ["dnn", "dnn_smbr"]),
        (["mmi", "sgmm"], None, 90, ["sat", "mmi"]),
        (["wav2vec2"], None, None, ["wav2vec2+no_lm", "wav2vec2"]),
    ],
)
def test_systems_on_request_run_when_named_and_bring_their_baseline(systems, start, stop, expected):
    assert scored("custom", systems, start, stop) == expected


@pytest.mark.parametrize(
    ("memory", "gpu", "packages", "best"),
    [
        (64, 24, "torch transformers", ["lfmmi+encoder", "wav2vec2+no_lm", "wav2vec2"]),
        (64, 8, "torch transformers", ["lfmmi+encoder"]),
        (3, 0, "torch transformers", ["lfmmi"]),
        (16, 24, "torch", ["lfmmi"]),
        (16, 0, "", []),
    ],
)
def test_a_recipe_ends_with_the_best_system_that_fits_and_the_demo_at_sat(monkeypatch, memory, gpu, packages, best):
    monkeypatch.setattr(needs, "memory_gigabytes", lambda: memory)
    monkeypatch.setattr(needs, "gpu_gigabytes", lambda: gpu)
    monkeypatch.setattr(extras, "obtainable", packages.split().__contains__)
    assert scored() == [*LADDER, *best]
    assert scored("alffa_amharic") == [*LADDER, "sgmm", "sgmm_mmi", *best]
    assert scored("demo") == LADDER


@pytest.mark.parametrize(
    ("system", "setting"), [("ctc+multilingual", "multilingual.corpora"), ("wav2vec2+self", "self_training.audio")]
)
def test_a_system_that_needs_more_speech_names_its_setting(system, setting):
    with pytest.raises(UlimiError, match=f"lacks a setting: .* {setting}"):
        scored(systems=[system])
    assert system in scored(systems=[system], settings=[f"{setting}=given"])
