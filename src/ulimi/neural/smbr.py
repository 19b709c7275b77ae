"""Training the hybrid DNN further, for the most frames right along the paths of its lattices."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ulimi.corpus.features import Features, load_features
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.neural.device import choose_device, use_all_cores, wants_bfloat16
from ulimi.neural.dnn import Dnn, Network
from ulimi.neural.loop import Training, fit
from ulimi.neural.team import agreed
from ulimi.sequence.climb import Foothold, climb
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Denominator, Denominators
from ulimi.stages.jobs import Jobs, shards_of
from ulimi.stages.settings import Settings

_BATCH = 1500  # frames, which the last utterance may pass
_SHUFFLED = 40  # files whose utterances are held and shuffled together
_MEASURED = 8  # files on which the objective is measured

Batch = list[tuple[int, Denominator]]


def expected_right(network: Network, data: Features, batch: Batch, criteria: Criteria) -> Tensor:
    """The sMBR objective in frames, with its gradient. What all pdfs share at a frame cancels, so logits serve."""
    at = [np.arange(*data.offsets[index : index + 2]) for index, _ in batch]
    logits = network(network.windows(data, np.concatenate(at))) - network.log_prior
    scores, slopes, total, start = logits.detach().cpu().numpy(), np.zeros(logits.shape, np.float32), 0.0, 0
    for (_, lattice), frames in zip(batch, at, strict=True):
        cells = lattice.cells()
        objective, slopes[start:][cells] = criteria.smbr(lattice, cells, scores[start:][cells])
        total, start = total + objective, start + len(frames)
    slope = criteria.scale * (logits * torch.from_numpy(slopes).to(logits.device)).sum()
    return total + (slope - slope.detach())


def train(features: Path, previous: Path, denominators: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    data, device = load_features(features, "train"), choose_device(settings["neural.device"])
    stored = Denominators(denominators, data, Dnn.load(ModelFile.read(previous / MODEL)).hmms)
    files = stored.files()

    @lru_cache(1)
    def batches(paths: tuple[Path, ...], seed: int) -> list[Batch]:
        """The same batches in another order for each seed."""
        lattices = [each for path in paths for each in stored.load(path)]
        lattices = [lattices[index] for index in np.random.default_rng(0).permutation(len(lattices))]
        runs = shards_of((len(lattice.reference) for _, lattice in lattices), _BATCH)
        return [[lattices[index] for index in runs[run]] for run in np.random.default_rng(seed).permutation(len(runs))]

    groups = math.ceil(len(files) / _SHUFFLED)
    steps = [
        (paths, place) for paths in (tuple(files[start::groups]) for start in range(groups))
        for place in range(len(batches(paths, 0)))
    ]  # fmt: skip
    measured = batches(tuple(files[:: math.ceil(len(files) / _MEASURED)]), 0)
    frames = sum(len(lattice.reference) for batch in measured for _, lattice in batch)

    def survey(file: ModelFile, iteration: int, is_last: bool) -> Foothold:
        model = Dnn.load(file)
        model.check(data)
        criteria, network = Criteria.of(model, settings), model.network.to(device)
        use_all_cores()
        with torch.no_grad():
            objective = sum(float(expected_right(network, data, batch, criteria)) for batch in measured) / frames

        def step(size: float) -> Dnn:
            fresh = Dnn.load(file)

            def loss(step: int) -> Tensor:
                paths, place = steps[step]
                return -expected_right(fresh.network, data, batches(paths, iteration)[place], criteria) / _BATCH

            training = Training(len(steps), size * settings["dnn_smbr.learning_rate"],
                                bfloat16=wants_bfloat16(settings["neural.precision"], device),
                                name=f"iteration {iteration + 1} at {size:g}")  # fmt: skip
            fit(fresh.network.to(device), loss, None, training, out, jobs)
            return fresh

        return Foothold(agreed(objective, device), step)

    climb(previous / MODEL, survey, settings["dnn_smbr.iterations"], out, jobs)
