#!/usr/bin/env python3
"""Set `ulimi train-lm` beside lmplz on generated text, and time decoding with a very large lexicon and LM.

WORK is a finished run with a letter lexicon, such as makerere_luganda's. Needs the kenlm module, and lmplz on the PATH.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import kenlm
import numpy as np
from measure import ULIMI, measure
from threadpoolctl import threadpool_limits

from ulimi.corpus.features import load_features
from ulimi.decode.decoder import Decoder
from ulimi.decode.vocabulary import load_vocabulary
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import load_settings
from ulimi.systems.decoding import search_options
from ulimi.systems.families import load_model
from ulimi.text.table import markdown_table

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnrstvwyz" for vowel in "aeiou"]


def generate(words: int, seed: int) -> list[str]:
    """Lines of words from an unbounded Zipf law, so that the vocabulary keeps growing. Some words follow the last."""
    random = np.random.default_rng(seed)
    ranks = (30 * random.pareto(0.43, words)).clip(0, 1e12).astype(np.int64)
    follows = np.flatnonzero(random.random(words - 1) < 0.2) + 1
    ranks[follows] = (ranks[follows - 1] * 7919 + random.geometric(0.3, len(follows))) % 5000
    distinct, stream = np.unique(ranks, return_inverse=True)

    def spell(rank: int) -> str:
        return (spell(rank // len(SYLLABLES) - 1) if rank >= len(SYLLABLES) else "") + SYLLABLES[rank % len(SYLLABLES)]

    text = np.array([spell(rank) for rank in distinct.tolist()], object)[stream].tolist()
    edges = np.cumsum(random.integers(5, 25, words // 5)).tolist()
    return [" ".join(text[start:end]) for start, end in zip([0, *edges], edges, strict=False) if start < words]


def perplexity(arpa: Path, sentences: list[str]) -> float:
    """Unknown words count, at the probability of <unk>."""
    config = kenlm.Config()
    config.show_progress = False
    model = kenlm.Model(str(arpa), config)
    return 10 ** (-sum(map(model.score, sentences)) / sum(len(line.split()) + 1 for line in sentences))


def estimation(folder: Path, words: int, order: int) -> list[str]:
    text, ours, theirs = folder / f"{words}.txt", folder / "ours.arpa", folder / "theirs.arpa"
    if not text.exists():
        text.write_text("\n".join(generate(words, 0)) + "\n")
    peer = ["lmplz", "-o", str(order), "-S", "3G", "--discount_fallback", "--text", str(text), "--arpa", str(theirs)]
    cost = measure([*ULIMI, "train-lm", text, ours, "--order", str(order)], folder / "log")
    other = measure(peer, folder / "log")
    figures = [f"{perplexity(arpa, generate(20_000, 1)):.2f}" if words <= 1_000_000 else "" for arpa in (ours, theirs)]
    times = f"{cost.seconds:.1f}", f"{other.seconds:.1f}", f"{other.seconds / cost.seconds:.2f}x"
    return [f"{words:,} words, order {order}", *times, f"{cost.megabytes:.0f}", *figures]


def decode(work: Path, folder: Path) -> None:
    """Load the large model, and decode dev on one core."""
    start, settings = time.monotonic(), load_settings()
    model = load_model(work / "exp/lda_mllt/model/model.npz")
    vocabulary = load_vocabulary(folder / "lexicon", folder / "lm", model)
    decoder = Decoder(vocabulary.space, search_options(model, settings))
    ready, dev = time.monotonic(), load_features(work / "data/features", "dev")
    with threadpool_limits(1):
        for blocks in map(model.listen(dev, Jobs()), range(len(dev.ids))):
            decoder.decode(blocks, dev.frame_shift)
    speed = len(dev.frames) * dev.frame_shift / (time.monotonic() - ready)
    (folder / "decoded.json").write_text(json.dumps([ready - start, speed, sum(map(bool, vocabulary.entries))]))


def large_model(work: Path, folder: Path) -> None:
    arpa = folder / "large.arpa"
    options = ("--most-words", "300000", "--order", "4", "--most-ngrams", "10000000")
    measure([*ULIMI, "train-lm", folder / "10000000.txt", arpa, *options], folder / "made")
    steps: tuple[list[str | Path], ...] = (
        [*ULIMI, "make-lm", work / "data/valid", folder / "lm", "--lm", arpa],
        [*ULIMI, "make-decoding-lexicon", work / "lang/pronouncer", folder / "lm", folder / "lexicon"],
        [sys.executable, __file__, work, "--decode", folder],
    )
    costs = [measure(step, folder / "log") for step in steps]
    loading, speed, words = json.loads((folder / "decoded.json").read_text())
    print(f"{words:,} words; {(folder / 'made').read_text().split(': ')[-1].strip()}")
    print(f"Ready in {costs[0].seconds:.1f} (LM) + {costs[1].seconds:.1f} (lexicon) + {loading:.1f} (network) s")
    print(f"Peak memory {max(cost.megabytes for cost in costs):.0f} MB; {speed:.0f} times real time on one core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", metavar="WORK", type=Path)
    parser.add_argument("--decode", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.decode:
        decode(arguments.work, arguments.decode)
        return
    with tempfile.TemporaryDirectory() as name:
        rows = [estimation(Path(name), words, order) for words in (200_000, 10_000_000) for order in (3, 5)]
        header = ["train-lm", "ulimi, s", "lmplz, s", "ratio", "ulimi, MB", "ulimi perplexity", "lmplz perplexity"]
        print(markdown_table([header, *rows], 1), flush=True)
        large_model(arguments.work, Path(name))


if __name__ == "__main__":
    main()
