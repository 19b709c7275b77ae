"""The training loop of every neural model: mixed precision, several processes, checkpoints and resumption."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ulimi.arrays import Array
from ulimi.errors import UlimiError
from ulimi.neural.curves import Curves, Point, drawing
from ulimi.neural.device import arrays_of, tensors_of, use_all_cores
from ulimi.neural.schedule import Progress, Training
from ulimi.neural.team import Team, agreed
from ulimi.stages.jobs import Jobs
from ulimi.stages.launch import is_follower
from ulimi.stages.output import CHECKPOINT_SECONDS, checkpoint_path
from ulimi.store import load_arrays, prefixed, save_arrays, unprefixed

__all__ = ["Training", "fit"]

_POINTS, _AVERAGED = 200, 10  # on the curve of the loss; checkpoints
_WEIGHTS_SAVED = 10_000_000  # for each CHECKPOINT_SECONDS; a larger network is saved more rarely

log = logging.getLogger(__name__)


def fit(model: nn.Module, loss: Callable[[int], Tensor], validate: Callable[[], float] | None, training: Training,
        out: Path, jobs: Jobs) -> float:  # fmt: skip
    """Train `model`. If there is `validate`, leave it with the weights for which that was least, and return the figure.

    `loss` must depend on the batch's number alone. Each batch is seeded by it, so a run that goes on from the
    checkpoint in `out` ends as an unbroken one does. The last checkpoint stays, so a step of several trainings
    redoes none.
    """
    use_all_cores()
    run, checkpoint = _Run(model, loss, training), checkpoint_path(out, training.name)
    earlier = run.load(checkpoint) if checkpoint.exists() else []
    now, saved = run.progress, time.monotonic()
    pause = CHECKPOINT_SECONDS * max(1, sum(each.numel() for each in run.parameters) / _WEIGHTS_SAVED)
    updates = range(now.done, 0 if now.has_ended else training.batches, run.stride)
    with drawing(training.name, earlier, jobs.events, out) as curves:
        for _ in jobs.progress(updates, len(updates), training.name):
            run.learn(curves)
            if validate and run.passed(training.validate_every):
                run.check(validate, curves)
            if (now.has_ended or time.monotonic() - saved >= pause) and not is_follower():
                run.save(checkpoint, curves)
                saved = time.monotonic()
            if now.has_ended:
                break
    if now.skipped >= now.done or (validate and not math.isfinite(now.figure)):
        raise UlimiError("training gave no finite numbers; try a lower learning rate")
    if now.skipped:
        log.warning("%d of %d batches gave numbers that are not finite, and were skipped", now.skipped, now.done)
    if run.kept:
        model.load_state_dict(tensors_of(run.kept))
    model.eval()
    return now.figure


class _Run:
    def __init__(self, model: nn.Module, loss: Callable[[int], Tensor], training: Training) -> None:
        self.model, self.training, self.optimiser = model.train(), training, training.new_optimiser(model)
        self.progress, self.parameters = Progress(), list(model.parameters())
        self.precision = precision = torch.autocast(self.parameters[0].device.type, torch.bfloat16, training.bfloat16)
        self.kept: dict[str, Array] = {}  # the best weights, or the average
        self.recent: list[float] = []  # losses since the curve's last point

        def seeded(batch: int) -> Tensor:
            torch.manual_seed(batch)
            np.random.seed(batch)  # transformers draws its masks from it
            with precision:
                return loss(batch)

        self.team = Team(model, seeded)
        self.stride = math.ceil(training.accumulate / self.team.size) * self.team.size

    def passed(self, every: float) -> bool:
        """Whether the last update ended training, or passed a multiple of that many batches."""
        now = self.progress
        return now.has_ended or now.done // every > (now.done - self.stride) // every

    def learn(self, curves: Curves) -> None:
        now, training = self.progress, self.training
        self.optimiser.zero_grad()
        self.optimiser.param_groups[0]["lr"] = rate = training.rate(now.done, now.halvings)
        value = self.team.learn([batch % training.batches for batch in range(now.done, now.done + self.stride)])
        if nn.utils.clip_grad_norm_(self.parameters, training.clip, foreach=True).isfinite() and math.isfinite(value):
            self.optimiser.step()
            self.recent.append(value)
        else:
            now.skipped += self.stride
        now.done += self.stride
        now.has_ended = now.done >= training.batches
        if self.recent and self.passed(training.batches / _POINTS):
            curves.add("loss", now.done, sum(self.recent) / len(self.recent))
            curves.add("learning_rate", now.done, rate)
            self.recent.clear()
        span = training.averaged * training.batches
        if span and now.done > training.batches - span and self.passed(span / _AVERAGED):
            now.averaged += 1
            for name, weights in arrays_of(self.model.state_dict()).items():
                mean = self.kept.setdefault(name, weights)
                mean += ((weights - mean) / now.averaged).astype(mean.dtype)

    def check(self, validate: Callable[[], float], curves: Curves) -> None:
        now, model = self.progress, self.model
        if self.training.averaged and now.has_ended:
            model.load_state_dict(tensors_of(self.kept))
        model.eval()
        with torch.no_grad(), self.precision:
            figure = agreed(validate(), self.parameters[0].device)
        model.train()
        log.debug("batch %d of %d: held out %.4f", now.done, self.training.batches, figure)
        if math.isfinite(figure):
            curves.add("held_out", now.done, figure)
        if self.training.held_out and not now.has_ended:
            now.judge(figure)
        if self.training.averaged:
            now.figure = figure
        elif figure < now.figure:
            now.figure, self.kept = figure, arrays_of(model.state_dict())
        elif self.training.held_out and self.kept:
            model.load_state_dict(tensors_of(self.kept))

    def save(self, path: Path, curves: Curves) -> None:
        arrays = prefixed("kept.", self.kept) | arrays_of(self.model.state_dict(), "model.")
        for number, state in self.optimiser.state_dict()["state"].items():
            arrays |= arrays_of(state, f"optimiser.{number}.")
        save_arrays(path, {"progress": asdict(self.progress), "points": curves.points, "recent": self.recent}, arrays)

    def load(self, path: Path) -> list[Point]:
        header, arrays = load_arrays(path)
        self.progress, self.recent = Progress(**header["progress"]), header["recent"]
        self.kept = unprefixed("kept.", arrays)
        self.model.load_state_dict(tensors_of(arrays, "model."))
        fresh = self.optimiser.state_dict()
        states = {number: tensors_of(arrays, f"optimiser.{number}.") for number in fresh["param_groups"][0]["params"]}
        self.optimiser.load_state_dict({**fresh, "state": {number: state for number, state in states.items() if state}})
        log.info("%s: going on from batch %d", self.training.name, self.progress.done)
        return list(header["points"])
