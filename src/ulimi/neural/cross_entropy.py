"""Training the hybrid DNN to name each frame's pdf in the alignment of a speaker-adapted GMM."""

import logging
import math
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ulimi.arrays import Array, gather_rows, offsets_of
from ulimi.corpus.features import Features, load_features
from ulimi.hmm.align import UNALIGNED, is_speech, pdfs_of
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.hmm.units import SILENCE
from ulimi.neural.device import choose_device, wants_bfloat16
from ulimi.neural.dnn import Dnn, Network
from ulimi.neural.loop import Training, fit
from ulimi.neural.rbm import pretrain
from ulimi.neural.sizes import dnn_epochs, dnn_sizes
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings

_PAPER_BATCH, _PAPER_RATE = 256, 0.008  # the rate is for each frame of a batch
_BATCH = 512
_HELD_OUT, _ENOUGH = 20, 100_000  # one utterance in this many, or fewer if that has this many frames
_SHUFFLED = 1 << 20  # frames that are shuffled together, and so read from disk together
_SILENCE = 0.15  # without pretraining, frames of silence are thinned to this much for each frame of speech

log = logging.getLogger(__name__)


class Batches:
    """Frames in a new random order each epoch. Only the share `silence` of those that are not speech is taken."""

    def __init__(self, features: Features, utterances: Array, size: int, silence: float = 1.0) -> None:
        self._features, self._size, self._silence = features, size, silence
        rounds = math.ceil(np.diff(features.offsets)[utterances].sum() / _SHUFFLED)
        self._groups = [utterances[start::rounds] for start in range(rounds)]
        self._order = lru_cache(1)(self._shuffle)
        self._starts = offsets_of([math.ceil(len(self._order(0, group)) / size) for group in range(rounds)])
        self.per_epoch = int(self._starts[-1])

    def _shuffle(self, epoch: int, group: int) -> Array:
        random = np.random.default_rng([epoch, group])
        frames, _ = gather_rows(self._features.offsets, self._groups[group])
        speaking = is_speech(self._features.aligned()[frames])
        quiet = random.permutation(frames[~speaking])
        return random.permutation(np.append(frames[speaking], quiet[: round(self._silence * len(quiet))]))

    def __getitem__(self, step: int) -> Array:
        epoch, place = divmod(step, self.per_epoch)
        group = int(np.searchsorted(self._starts, place, "right")) - 1
        return self._order(epoch, group)[(place - self._starts[group]) * self._size :][: self._size]


def hold_out(features: Features, every: int) -> tuple[Array, Array]:
    """The aligned utterances to train on, and those to validate on. Of a handful, none can be spared from training."""
    aligned = features.aligned_utterances()
    held_out = aligned[:: max(every, len(features.frames) // _ENOUGH)]
    return np.setdiff1d(aligned, held_out) if len(aligned) >= every // 2 else aligned, held_out


def train(features: Path, previous: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    data, is_paper = load_features(features, "train"), settings["dnn.pretrain"]
    alignment, shared = data.aligned(), ModelFile.read(previous / MODEL).shared_fields("gmm")
    tying, device = shared["tying"], choose_device(settings["neural.device"])
    pdfs = np.concatenate([pdfs_of(alignment[data.span(shard)], tying.hmms) for shard in data.shards(_SHUFFLED)])
    counts = np.bincount(pdfs[pdfs != UNALIGNED], minlength=tying.tree.pdfs).astype(float)
    is_silence = tying.unit_of_pdf == SILENCE
    silence = 1 if is_paper else min(_SILENCE * counts[~is_silence].sum() / max(counts[is_silence].sum(), 1), 1)
    hours = counts[~is_silence].sum() * data.frame_shift / 3600
    counts[is_silence] *= silence

    kept, held_out = hold_out(data, _HELD_OUT)
    size = _PAPER_BATCH if is_paper else _BATCH
    batches, checks = (Batches(data, utterances, size, silence) for utterances in (kept, held_out))
    network = _first_network(data, counts, hours, settings).to(device)
    noise, dropout = (0, 0) if is_paper else (settings["dnn.noise"], settings["dnn.dropout"])

    def cost(at: Array, noise: float = 0, dropout: float = 0) -> Tensor:
        windows = network.windows(data, at)
        if noise:
            scale, shift = noise * torch.randn(2, len(at), 1, windows.shape[2], device=device)
            windows = torch.addcmul(shift, windows, 1 + scale)
        targets = torch.from_numpy(pdfs[at]).to(device, torch.int64)
        return nn.functional.cross_entropy(network(windows, dropout), targets, reduction="sum") / size

    def validate() -> float:
        return sum(float(cost(checks[step])) for step in range(checks.per_epoch)) / checks.per_epoch

    bfloat16, epoch = wants_bfloat16(settings["neural.precision"], device), batches.per_epoch
    steps = dnn_epochs(settings, hours) * epoch
    if is_paper:
        pretrain(network, lambda step: network.windows(data, batches[step]), epoch, bfloat16, out, jobs)
        training = Training(steps, _PAPER_RATE * size, epoch,
                            held_out=True, optimiser="sgd", clip=math.inf, bfloat16=bfloat16)  # fmt: skip
    else:
        training = Training(steps, settings["dnn.learning_rate"], epoch, weight_decay=0.05, bfloat16=bfloat16)
    least = fit(network, lambda step: cost(batches[step], noise, dropout), validate, training, out, jobs)
    _stand_in(network, counts == 0)
    Dnn(network=network, **shared).save(out / MODEL)
    log.info("%d hidden layers of %d; held-out cross-entropy %.3f", len(network.linears) - 1,
             network.linears[-1].in_features, least)  # fmt: skip


def _first_network(data: Features, counts: Array, hours: float, settings: Settings) -> Network:
    torch.manual_seed(0)
    width, layers = dnn_sizes(settings, hours)
    dimension, sample = data.frames.shape[1], data.frames[:: max(1, len(data.frames) // _ENOUGH)]
    sizes = [(2 * settings["dnn.context"] + 1) * dimension, *[width] * layers, len(counts)]
    network = Network(dimension, sizes, sigmoid=settings["dnn.pretrain"])
    network.mean[:] = torch.tensor(sample.mean(0, float))
    network.scale[:] = torch.tensor(1 / (sample.std(0, float) + 1e-6))
    network.log_prior[:] = torch.tensor(np.log((counts + 1) / (counts + 1).sum()))
    for layer in network.linears:
        nn.init.normal_(layer.weight, std=0.1 if network.sigmoid else layer.in_features**-0.5)
        nn.init.zeros_(layer.bias)
    return network


def _stand_in(network: Network, is_unseen: Array) -> None:
    """A pdf with no frames has only learned never to occur. It gets the average pdf's output and prior instead."""
    last, unseen = network.linears[-1], torch.from_numpy(is_unseen)
    for values in (last.weight, last.bias, network.log_prior):
        values.data[unseen] = values.data[~unseen].mean(0)
