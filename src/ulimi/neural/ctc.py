"""Training a speller by connectionist temporal classification (Graves et al., 2006). It needs no alignment."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr
import torch
from torch import Tensor

from ulimi.arrays import Array
from ulimi.corpus.features import in_order
from ulimi.corpus.manifest import Utterance, hours_of, read_split
from ulimi.errors import UlimiError
from ulimi.lexicon.alphabet import Alphabet
from ulimi.neural.buckets import Buckets
from ulimi.neural.device import choose_device, wants_bfloat16
from ulimi.neural.loop import Training, fit
from ulimi.neural.needs import k2_backend
from ulimi.neural.speller import Speller
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.text.tsv import write_tsv

_SPEED = 0.1  # a batch is played up to this much faster or slower
_VALIDATIONS, _MOST_VALIDATED = 10, 600  # seconds of dev

log = logging.getLogger(__name__)


def ctc_loss(scores: Tensor, lengths: Tensor, targets: Sequence[Sequence[int]]) -> Tensor:
    """Summed over scores [frames, clips, symbols]. A clip that is too short for its symbols adds nothing."""
    joined = torch.tensor([symbol for each in targets for symbol in each], dtype=torch.int64, device=scores.device)
    counts = torch.tensor([len(each) for each in targets])
    return torch.nn.functional.ctc_loss(scores, joined, lengths, counts, reduction="sum", zero_infinity=True)


def at_speed(clip: Array, speed: float) -> Array:
    """Samples are resampled, and frames of features interpolated."""
    if clip.ndim == 1:
        return np.asarray(soxr.resample(clip, speed, 1, "MQ"))
    before, share = np.divmod(np.arange(0, len(clip), speed, dtype=np.float32)[:, None], 1)
    one, other = (clip.take(before[:, 0].astype(int) + later, 0, mode="clip") for later in range(2))
    return np.asarray(one + share * (other - one))


def alphabet_and_hours(data: Path, folder: Path | None) -> tuple[Alphabet, float]:
    """With no `folder`, the alphabet has every character of the training transcripts."""
    utterances = read_split(data, "train")
    return Alphabet.load(folder) if folder else Alphabet.of(utterances), hours_of(utterances)


class _Lessons:
    """The utterances that a speller can learn from, and the reason why it cannot from the others."""

    def __init__(self, speller: Speller, utterances: list[Utterance], loss: Callable[..., Tensor], scratch: Path,
                 jobs: Jobs) -> None:  # fmt: skip
        self._speller, self._loss, self._jobs = speller, loss, jobs
        self._targets: list[list[int]] = []
        self.left_out, kept = [], []
        for each in in_order(utterances):
            if (symbols := speller.alphabet.encode(each.words)) is None:
                self.left_out.append((each.id, "it has a character that the alphabet lacks"))
            elif each.seconds > speller.longest:
                self.left_out.append((each.id, f"it is longer than {speller.longest:g} s; cut it into segments"))
            elif (len(symbols) + sum(np.diff(symbols) == 0)) * speller.frame_shift > each.seconds:
                self.left_out.append((each.id, "it is too short for its transcript"))
            else:
                kept.append(each)
                self._targets.append(symbols)
        self.seconds = np.array([each.seconds for each in kept])
        self._clips = speller.clips(kept, scratch, jobs) if kept else [].__getitem__

    def cost(self, indices: Array, speed: float | None = None) -> Tensor:
        """For each second."""
        chosen = indices.tolist()
        clips = self._jobs.map(lambda at: at_speed(self._clips(at), speed) if speed else self._clips(at), chosen)
        total = self._loss(*self._speller(list(clips)), [self._targets[index] for index in chosen])
        return total / self.seconds[indices].sum()


def teach(speller: Speller, data: Path, epochs: int, batch: int | str, usual: tuple[float, float], training: Training,
          out: Path, settings: Settings, jobs: Jobs) -> None:  # fmt: skip
    """Train it and save it. `training` lacks what depends on the data.

    An update has `batch` utterances on average. `usual` gives its seconds if that is auto, and the most that a
    device takes at once.
    """
    device = choose_device(settings["neural.device"])
    loss = k2_backend().ctc_loss if settings["neural.k2"] else ctc_loss
    dev = read_split(data, "dev")
    dev = dev[:: math.ceil(sum(each.seconds for each in dev) / _MOST_VALIDATED)]
    lessons, exam = (_Lessons(speller.to(device), each, loss, out, jobs) for each in (read_split(data, "train"), dev))
    write_tsv(out / "failed.tsv", ("utterance", "reason"), lessons.left_out)
    if not len(lessons.seconds):
        raise UlimiError("no training utterance can be used (first: {}, {})".format(*lessons.left_out[0]))
    if lessons.left_out:
        log.warning("%d utterances are left out (first: %s, %s; all in failed.tsv)", len(lessons.left_out),
                    *lessons.left_out[0])  # fmt: skip
    seconds = usual[0] if isinstance(batch, str) else batch * lessons.seconds.mean()
    accumulate = math.ceil(seconds / usual[1])
    buckets, checks = (Buckets(each.seconds, seconds / accumulate) for each in (lessons, exam))

    def cost(number: int) -> Tensor:
        return lessons.cost(buckets[number], 1 + _SPEED * np.random.default_rng(number).uniform(-1, 1))

    def validate() -> float:
        batches = (checks[number] for number in range(checks.per_epoch))
        return float(sum(float(exam.cost(each)) * exam.seconds[each].sum() for each in batches) / exam.seconds.sum())

    batches, bfloat16 = epochs * buckets.per_epoch, wants_bfloat16(settings["neural.precision"], device)
    training = replace(training, batches=batches, validate_every=math.ceil(batches / _VALIDATIONS),
                       accumulate=accumulate, bfloat16=bfloat16)  # fmt: skip
    figure = fit(speller, cost, validate if checks.per_epoch else None, training, out, jobs)
    speller.save(out)
    speller.alphabet.save(out)
    log.info("%d weights; dev costs %.2f a second", sum(each.numel() for each in speller.parameters()), figure)
