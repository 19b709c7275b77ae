"""Training the TDNN-F by lattice-free MMI, on stretches of speech whose phones a GMM has placed."""

import logging
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ulimi.arrays import Array, row_of_each
from ulimi.corpus.features import load_features
from ulimi.errors import UlimiError
from ulimi.gmm.model import Model
from ulimi.hmm.forward_backward import LANES
from ulimi.hmm.model import MODEL, ModelFile, Tying
from ulimi.hmm.phone_lm import phone_net
from ulimi.hmm.tree_building import TreeStatistics, add_moments, build_tree
from ulimi.hmm.units import POSITIONS, SILENCE
from ulimi.neural.augment import add_room, hide_moments, hide_one, mix_channels, vary_channels, vary_spectra
from ulimi.neural.cross_entropy import hold_out
from ulimi.neural.device import choose_device, wants_bfloat16
from ulimi.neural.lfmmi_loss import Denominator, ForwardBackward, lfmmi, on_cpu
from ulimi.neural.loop import Training, fit
from ulimi.neural.needs import k2_backend
from ulimi.neural.sizes import SPECTRUM, lfmmi_epochs, tdnnf_sizes
from ulimi.neural.stream import Stream, stream_of
from ulimi.neural.tdnnf import SUBSAMPLING, LfMmi, Tdnnf
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings, or_auto

_STRETCHES, _OUTPUTS = LANES // 2, 100  # a batch. The loss takes each stretch as two sequences, to fill its lanes
_INPUTS = SUBSAMPLING * _OUTPUTS
_SPEED = 0.12  # a stretch is played up to this much faster or slower
_MIXING = 1.75  # of the adapted features, over lfmmi.noise
_HELPER_WEIGHT, _OUTPUT_DECAY = 0.5, 2.5e-5
_AVERAGED = 0.15  # of the training, at its end
_HELD_OUT, _VALIDATIONS = 50, 12  # one utterance in this many

log = logging.getLogger(__name__)


def _distorted(frames: Tensor, adapted: slice, noise: float) -> Tensor:
    spectra = vary_spectra(add_room(frames[..., :SPECTRUM]))
    views = hide_one(spectra, vary_channels(mix_channels(frames[..., adapted], _MIXING * noise), noise))
    return hide_moments(torch.cat([*views, vary_channels(frames[..., adapted.stop :], noise)], 2))


class _Student(nn.Module):
    """The network, and a second output that regularises it by learning the numerator's posteriors."""

    def __init__(self, network: Tdnnf) -> None:
        super().__init__()
        self.network, self.helper = network, nn.Linear(network.output.in_features, network.output.out_features)


class _Teacher:
    def __init__(self, stream: Stream, tying: Tying, student: _Student, run: ForwardBackward,
                 denominator: Denominator | None = None) -> None:  # fmt: skip
        self.stream, self.network, self.helper, self.run = stream, student.network, student.helper, run
        self.pdfs = stream.pdfs(tying.hmms)
        self.denominator = denominator or Denominator(*phone_net(stream.phones, self.pdfs))
        self.shares = stream.fairer_shares()
        self.per_epoch = math.ceil(len(stream.frames) / (_STRETCHES * _INPUTS))

    def places(self, step: int, speed: float) -> Array:
        """[frames, stretches]. Each epoch cuts the stream at other places, and takes the stretches in another order."""
        epoch, place = divmod(step, self.per_epoch)
        random, count = np.random.default_rng(epoch), self.per_epoch * _STRETCHES
        shares = ((random.permutation(count) + random.random()) / count)[place * _STRETCHES :][:_STRETCHES]
        shares = np.interp(shares, *self.shares)
        speeds = 1 + speed * np.random.default_rng([epoch, place]).uniform(-1, 1, _STRETCHES)
        return shares * np.maximum(len(self.stream.frames) - _INPUTS * speeds, 0) + np.arange(_INPUTS)[:, None] * speeds

    def objectives(
        self, places: Array, distort: Callable[[Tensor], Tensor] | None = None, dropout: float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """For each output frame, the LF-MMI objective and the terms that regularise it."""
        frames = torch.from_numpy(self.stream.read(places)).to(self.network.entry.weight.device)
        frames = distort(frames) if distort else frames
        hidden = torch.cat(self.network(frames, dropout).chunk(2), 1)
        phones, allowed = self.stream.supervision(np.hstack(np.split(places[SUBSAMPLING // 2 :: SUBSAMPLING], 2)))
        scores = self.network.output(hidden).float()
        objective, posteriors = lfmmi(scores, self.pdfs.T[:, phones], allowed, self.denominator, self.run)
        helper = (self.helper(hidden).float().log_softmax(2) * posteriors).sum()
        count = _STRETCHES * _OUTPUTS
        return objective / count, (_HELPER_WEIGHT * helper - _OUTPUT_DECAY * scores.square().sum()) / count


def train(features: Path, previous: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    data, gmm = load_features(features, "train"), Model.load(ModelFile.read(previous / MODEL))
    units, adapted = gmm.tying.units, slice(SPECTRUM, SPECTRUM + gmm.inputs)
    if data.frames.shape[1] < adapted.stop:
        raise UlimiError(f"{features} has no spectra; make-network-features adds them")
    stream, held_out = (stream_of(data, utterances) for utterances in hold_out(data, _HELD_OUT))
    hours, device = len(stream.frames) * data.frame_shift / 3600, choose_device(settings["neural.device"])
    leaves = or_auto(settings["lfmmi.leaves"], 2 * len(units) + round(120 * hours**0.5))
    tying = _tie(stream, adapted, units, leaves, settings["train.leaf_frames"])
    torch.manual_seed(0)
    network = Tdnnf(data.frames.shape[1], *tdnnf_sizes(settings, "lfmmi", hours), tying.tree.pdfs)
    student, run = _Student(network).to(device), k2_backend().forward_backward if settings["neural.k2"] else on_cpu
    teacher = _Teacher(stream, tying, student, run)
    examiner = _Teacher(held_out, tying, student, run, teacher.denominator)
    steps = teacher.per_epoch * lfmmi_epochs(settings, hours, data.frames.shape[1] > adapted.stop)

    def loss(step: int) -> Tensor:
        dropout = settings["lfmmi.dropout"] * min(1, 5 * step / steps, 3 * (1 - step / steps))
        distort = partial(_distorted, adapted=adapted, noise=noise) if (noise := settings["lfmmi.noise"]) else None
        objective, others = teacher.objectives(teacher.places(step, _SPEED), distort, dropout)
        return -(objective + others)

    def validate() -> float:
        batches = (examiner.places(step, 0) for step in range(examiner.per_epoch))
        return -sum(float(examiner.objectives(places)[0]) for places in batches) / examiner.per_epoch

    bfloat16 = wants_bfloat16(settings["neural.precision"], device)
    # The held-out objective punishes confidence, so it is only logged: it need not follow WER.
    training = Training(steps, settings["lfmmi.learning_rate"], math.ceil(steps / _VALIDATIONS), optimiser="muon",
                        weight_decay=0.1, bfloat16=bfloat16, averaged=_AVERAGED)  # fmt: skip
    least = fit(student, loss, validate, training, out, jobs)
    loops = np.full(tying.tree.pdfs, 0.5)  # every path then has the same transition cost
    LfMmi(tying, network, loops=loops, pause=gmm.pause).save(out / MODEL)
    weights = sum(each.numel() for each in network.parameters())
    log.info("%d states, %d weights; held-out objective %.3f", tying.tree.pdfs, weights, -least)


def _tie(stream: Stream, columns: slice, units: list[str], leaves: int, leaf_frames: int) -> Tying:
    """A tree that asks about the left neighbour alone. A phone's first state has its first few frames."""
    kinds, kind = np.unique(np.column_stack([stream.lefts, stream.phones]), axis=0, return_inverse=True)
    owner, dimension = row_of_each(stream.starts), columns.stop - columns.start
    rows = 2 * kind[owner] + (np.arange(len(owner)) - stream.starts[owner] >= SUBSAMPLING)
    moments = np.zeros((2 * len(kinds), 1 + 2 * dimension))
    for start in range(0, len(rows), 100_000):
        frames = stream.features.frames[stream.frames[start : start + 100_000], columns]
        add_moments(frames, rows[start : start + 100_000], moments)
    (left, phone), state = kinds.repeat(2, axis=0).T, np.arange(len(moments)) % 2
    contexts = np.column_stack([left, np.full_like(left, SILENCE), phone % POSITIONS, state])
    tree = build_tree(TreeStatistics(phone // POSITIONS, contexts, moments), len(units), 2, leaves, leaf_frames)
    return Tying(units, tree, "one_frame")
