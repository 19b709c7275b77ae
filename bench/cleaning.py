#!/usr/bin/env python3
"""Swap 5% of a corpus's training transcripts among their utterances, and count how many cleaning finds."""

import argparse
import csv
import random
import subprocess
from dataclasses import replace
from pathlib import Path

from measure import ULIMI

from ulimi.corpus.manifest import SPLITS, read_split, write_corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to the recipe.")
    parser.add_argument("work", metavar="WORK", type=Path, help="of a run that has passed the validate stage")
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments, options = parser.parse_known_args()
    corpus = {split: read_split(arguments.work / "data/valid", split) for split in SPLITS}
    chosen = random.Random(arguments.seed).sample(corpus["train"], round(0.05 * len(corpus["train"])))
    texts = {
        each.id: other.text
        for each, other in zip(chosen, chosen[1:] + chosen[:1], strict=True)
        if each.text != other.text
    }
    corpus["train"] = [replace(each, text=texts.get(each.id, each.text), custom={}) for each in corpus["train"]]
    (arguments.out / "corpus").mkdir(parents=True, exist_ok=True)
    write_corpus(arguments.out / "corpus", corpus)
    places = "--corpus", arguments.out / "corpus", "--work", arguments.out / "work"
    subprocess.run([*ULIMI, "run", "custom", *places, "--systems", "sat+clean", *options], check=True)
    with (arguments.out / "work/data/clean/suspects.tsv").open(encoding="utf-8") as file:
        dropped = {row["utterance"] for row in csv.DictReader(file, delimiter="\t") if row["action"] == "left out"}
    found = len(dropped & texts.keys())
    print(f"{len(texts)} swapped and {len(dropped)} left out, of which {found} were swapped")


if __name__ == "__main__":
    main()
