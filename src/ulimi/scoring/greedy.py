"""A CTC system's results with no language model."""

from pathlib import Path

from ulimi.corpus.features import load_features
from ulimi.corpus.manifest import SCORED
from ulimi.hmm.letters import Letters
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.scoring.referee import Referee
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings


def score_greedily(data: Path, lexicon: Path, lm: Path, letters: Path, out: Path, settings: Settings,
                   jobs: Jobs) -> None:  # fmt: skip
    """`lexicon` and `lm` only say which words count as out of vocabulary."""
    model, hypotheses = Letters.load(ModelFile.read(letters / MODEL)), {}
    for split in SCORED:
        features = load_features(letters, split)
        hypotheses[split] = {key: model.greedy_words(features[index]) for index, key in enumerate(features.ids)}
    Referee(data, lexicon, lm).write(out, hypotheses, {})
