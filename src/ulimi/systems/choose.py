"""Choosing the iteration of sequence training that decodes dev best."""

import logging
import shutil
from functools import partial
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.corpus.features import load_features
from ulimi.decode.decoder import Decoders
from ulimi.decode.vocabulary import load_vocabulary
from ulimi.hmm.model import MODEL, Listener
from ulimi.scoring.evaluate import CHOICES, WeightGrid
from ulimi.scoring.referee import Referee
from ulimi.sequence.climb import iteration_files
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import save_json
from ulimi.systems.decoding import SHARD_FRAMES, search_options
from ulimi.systems.families import load_model

log = logging.getLogger(__name__)


def choose_iteration(data: Path, lexicon: Path, lm: Path, features: Path, iterations: Path, out: Path,
                     settings: Settings, jobs: Jobs) -> None:  # fmt: skip
    """Each iteration is judged at its own best weights. Of equals, the earliest wins."""
    files, dev = iteration_files(iterations), load_features(features, "dev")
    first, references = load_model(files[0]), Referee(data, lexicon, lm).references["dev"]
    first.check(dev)
    vocabulary, grid = load_vocabulary(lexicon, lm, first), WeightGrid.of(settings, first.lm_scale)
    decoders = Decoders(vocabulary.space, search_options(first, settings))  # sequence training leaves the HMMs alone

    def count(listener: Listener, shard: range) -> tuple[Array]:
        lattices = ((decoders.decode(listener(index), dev.frame_shift), dev.ids[index]) for index in shard)
        return (np.sum([grid.errors(each, vocabulary.tokens, references[key]) for each, key in lattices], axis=0),)

    errors = []
    for file in jobs.progress(files, len(files), "decoding dev"):
        (counts,) = jobs.sum(partial(count, load_model(file).listen(dev, jobs)), dev.shards(SHARD_FRAMES))
        errors.append(grid.best(counts)[2])
    best = int(np.argmin(errors))
    log.info("dev errors after each iteration: %s; keeping iteration %d", ", ".join(map(str, errors)), best + 1)
    shutil.copyfile(files[best], out / MODEL)
    save_json(out / CHOICES, {"choices": {"iteration": best + 1}, "dev_errors": errors})
