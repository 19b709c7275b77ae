import json
import math
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import interrupted_after

from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs

torch = pytest.importorskip("torch", reason="needs torch, from the neural extra")
from ulimi.neural import device, loop  # noqa: E402


def number():
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(model.weight)
    return model


@pytest.mark.parametrize("stop", [100, 2, 5])
def test_the_held_out_schedule_undoes_halves_and_ends_even_if_interrupted(tmp_path, monkeypatch, stop):
    """Each step adds the learning rate to the one weight."""
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    figures, seen = iter([10, 9, 9.5, 8, 7, 6.999, 1]), []

    def run(jobs):
        model = number()

        def validate():
            seen.append(model.weight.item())
            return next(figures)

        training = loop.Training(20, 1.0, 1, held_out=True, optimiser="sgd", clip=math.inf)
        return loop.fit(model, lambda _: -model.weight.sum(), validate, training, tmp_path, jobs), model.weight.item()

    if stop < 100:
        with pytest.raises(KeyboardInterrupt):
            run(Jobs(1, interrupted_after(stop)))
    assert run(Jobs()) == run(Jobs()) == (6.999, 2.875)
    assert seen == [1, 2, 3, 2.5, 2.75, 2.875]


@pytest.mark.parametrize("poison", [lambda x: x * math.nan, lambda x: x + math.inf, lambda x: (x - x).sqrt()])
def test_a_batch_that_is_not_finite_is_skipped(tmp_path, caplog, poison):
    model, training = number(), loop.Training(5, 1.0, held_out=True, optimiser="sgd", clip=math.inf)
    loop.fit(
        model, lambda step: (poison if step == 2 else torch.neg)(model.weight.sum()), None, training, tmp_path, Jobs()
    )
    assert model.weight.item() == 4
    assert "1 of 5 batches" in caplog.text


def test_training_with_no_finite_batch_is_an_error(tmp_path):
    model = number()
    with pytest.raises(UlimiError, match="no finite numbers"):
        loop.fit(model, lambda _: model.weight.sum() * math.nan, None, loop.Training(3, 1.0), tmp_path, Jobs())


def test_bfloat16_follows_the_cpu_and_leaves_the_weights_float32(tmp_path, monkeypatch):
    cpu = torch.device("cpu")
    for has in (True, False):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda has=has: {"avx2": True, "avx512_bf16": has})
        assert [device.wants_bfloat16(name, cpu) for name in ("best", "bfloat16", "float32")] == [has, True, False]
    with pytest.raises(UlimiError, match="must be best"):
        device.wants_bfloat16("half", cpu)
    model, kinds = number(), set()

    def loss(step):
        output = model(torch.ones(1, 1))
        kinds.add(output.dtype)
        return (output - 1).square().sum()

    loop.fit(model, loss, None, loop.Training(60, 0.1, bfloat16=True), tmp_path, Jobs())
    assert (kinds, model.weight.dtype) == ({torch.bfloat16}, torch.float32)
    assert model.weight.item() == pytest.approx(1, abs=0.1)


def test_the_last_checkpoints_are_averaged_and_tensorboard_reads_one_curve_after_an_interruption(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    training = loop.Training(40, 1.0, held_out=True, averaged=0.5, optimiser="sgd", clip=math.inf)
    model = number()
    with pytest.raises(KeyboardInterrupt):
        loop.fit(
            model, lambda _: -model.weight.sum(), None, training, tmp_path, Jobs(1, interrupted_after(29), tmp_path)
        )
    model = number()
    loop.fit(model, lambda _: -model.weight.sum(), None, training, tmp_path, Jobs(events=tmp_path))
    assert model.weight.item() == pytest.approx(sum(range(22, 41, 2)) / 10)
    reader = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator", reason="needs tensorboard")
    points = reader.EventAccumulator(str(tmp_path / "training")).Reload().Scalars("loss")
    assert [(point.step, point.value) for point in points] == [(done + 1, -done) for done in range(40)]


def test_two_processes_end_with_the_weights_of_one(tmp_path):
    script = Path(__file__).with_name("team_member.py")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, "--nproc-per-node=2", script, tmp_path], env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
                   check=True)  # fmt: skip
    (tmp_path / "alone").mkdir()
    alone = runpy.run_path(str(script))["fitted"](tmp_path / "alone")
    assert [json.loads(path.read_text()) for path in tmp_path.glob("weights *")] == [pytest.approx(alone, abs=1e-5)] * 2
    assert min(alone) > 0.3
