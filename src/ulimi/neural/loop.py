"""The training loop of every neural model: schedule, mixed precision, checkpoints and resumption."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from ulimi.arrays import Array
from ulimi.errors import UlimiError
from ulimi.neural.device import arrays_of, tensors_of, use_all_cores
from ulimi.neural.muon import Muon
from ulimi.stages.jobs import Jobs
from ulimi.stages.output import CHECKPOINT_SECONDS, checkpoint_path
from ulimi.store import load_arrays, prefixed, save_arrays, unprefixed

_START_HALVING, _STOP = 0.01, 0.001  # relative gains of the held-out figure

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """The learning rate rises for the share `warmup` of the steps and then falls to zero, unless `held_out`.

    Then it stays until a validation gains little, is halved at every one from there on, and ends when they gain
    next to nothing. Steps after which the validation is worse are undone.
    """

    steps: int
    learning_rate: float
    validate_every: int = 0
    warmup: float = 0.05
    held_out: bool = False
    keeps_last: bool = False  # whatever the validations say
    optimiser: Literal["adamw", "muon", "sgd"] = "adamw"
    momentum: float = 0.0  # of SGD
    weight_decay: float = 0.0
    clip: float = 1.0
    bfloat16: bool = False
    name: str = "training"  # of its checkpoint and its progress

    def new_optimiser(self, model: nn.Module) -> torch.optim.Optimizer:
        if self.optimiser == "muon":
            return Muon(model.parameters(), self.weight_decay)
        if self.optimiser == "adamw":
            return torch.optim.AdamW(model.parameters(), weight_decay=self.weight_decay, fused=True)
        return torch.optim.SGD(model.parameters(), momentum=self.momentum, weight_decay=self.weight_decay)

    def rate(self, step: int, halvings: int) -> float:
        if self.held_out:
            return self.learning_rate / 2**halvings
        done = (step + 0.5) / self.steps
        return self.learning_rate * min(done / self.warmup, (1 - done) / (1 - self.warmup))


@dataclass
class _Progress:
    done: int = 0
    skipped: int = 0
    least: float = math.inf
    halvings: int = 0
    has_ended: bool = False

    def judge(self, figure: float) -> None:
        """Follow the held-out schedule."""
        gain = 1 - figure / self.least if figure < self.least else 0
        self.has_ended = self.halvings > 0 and gain < _STOP
        self.halvings += self.halvings > 0 or gain < _START_HALVING


def fit(model: nn.Module, loss: Callable[[int], Tensor], validate: Callable[[], float] | None, training: Training,
        out: Path, jobs: Jobs) -> float:  # fmt: skip
    """Train `model`. If there is `validate`, leave it with the weights for which that was least, and return the figure.

    `loss` must depend on the step alone. Each step is seeded by its number, so a run that goes on from the checkpoint
    in `out` ends as an unbroken one does. The last checkpoint stays, so a step of several trainings redoes none.
    """
    use_all_cores()
    run, checkpoint = _Run(model, training), checkpoint_path(out, training.name)
    if checkpoint.exists():
        run.load(checkpoint)
    now, saved = run.progress, time.monotonic()
    steps = range(now.done, 0 if now.has_ended else training.steps)
    for step in jobs.progress(steps, len(steps), training.name):
        run.learn(loss, step)
        now.has_ended = now.done == training.steps
        if validate and (now.done % training.validate_every == 0 or now.has_ended):
            run.check(validate)
        if now.has_ended or time.monotonic() - saved >= CHECKPOINT_SECONDS:
            run.save(checkpoint)
            saved = time.monotonic()
        if now.has_ended:
            break
    if now.skipped == now.done or (validate and not run.best):
        raise UlimiError("training gave no finite numbers; try a lower learning rate")
    if now.skipped:
        log.warning("%d of %d batches gave numbers that are not finite, and were skipped", now.skipped, now.done)
    if run.best:
        model.load_state_dict(tensors_of(run.best))
    model.eval()
    return now.least


class _Run:
    def __init__(self, model: nn.Module, training: Training) -> None:
        self.model, self.training, self.optimiser = model.train(), training, training.new_optimiser(model)
        self.progress, self.parameters = _Progress(), list(model.parameters())
        self.precision = torch.autocast(self.parameters[0].device.type, torch.bfloat16, training.bfloat16)
        self.best: dict[str, Array] = {}

    def learn(self, loss: Callable[[int], Tensor], step: int) -> None:
        torch.manual_seed(step)
        self.optimiser.zero_grad()
        self.optimiser.param_groups[0]["lr"] = self.training.rate(step, self.progress.halvings)
        with self.precision:
            value = loss(step)
        torch.autograd.backward(value)
        if nn.utils.clip_grad_norm_(self.parameters, self.training.clip, foreach=True).isfinite() & value.isfinite():
            self.optimiser.step()
        else:
            self.progress.skipped += 1
        self.progress.done += 1

    def check(self, validate: Callable[[], float]) -> None:
        now, model = self.progress, self.model
        model.eval()
        with torch.no_grad(), self.precision:
            figure = validate()
        model.train()
        log.debug("step %d of %d: held out %.4f", now.done, self.training.steps, figure)
        if self.training.held_out and not now.has_ended:
            now.judge(figure)
        if figure < now.least or (self.training.keeps_last and math.isfinite(figure)):
            now.least, self.best = figure, arrays_of(model.state_dict())
        elif self.training.held_out and self.best:
            model.load_state_dict(tensors_of(self.best))

    def save(self, path: Path) -> None:
        arrays = prefixed("best.", self.best) | arrays_of(self.model.state_dict(), "model.")
        for number, state in self.optimiser.state_dict()["state"].items():
            arrays |= arrays_of(state, f"optimiser.{number}.")
        save_arrays(path, asdict(self.progress), arrays)

    def load(self, path: Path) -> None:
        header, arrays = load_arrays(path)
        self.progress, self.best = _Progress(**header), unprefixed("best.", arrays)
        self.model.load_state_dict(tensors_of(arrays, "model."))
        fresh = self.optimiser.state_dict()
        states = {number: tensors_of(arrays, f"optimiser.{number}.") for number in fresh["param_groups"][0]["params"]}
        self.optimiser.load_state_dict({**fresh, "state": {number: state for number, state in states.items() if state}})
        log.info("%s: going on from step %d", self.training.name, header["done"])
