"""The start of two recipes on real speech. Their RESULTS.md files have the whole runs."""

import csv
from collections import Counter

from helpers import shared, ulimi, wers

from ulimi.corpus.manifest import SPLITS, read_split


def test_amharic(tmp_path):
    corpus = shared("speech/alffa/ASR/AMHARIC")
    ulimi("run", "alffa_amharic", "--corpus", corpus, "--work", tmp_path, "--stop-stage", "data")
    present = [[each for each in read_split(tmp_path / "data/imported", split) if each.seconds] for split in SPLITS]
    assert [(len(own), len({each.speaker for each in own})) for own in present] == [(1083, 21), (0, 0), (359, 20)]
    assert sum(len(each.words) for each in present[2]) == 6203


def test_luganda(tmp_path):
    corpus, quicker = shared("speech/makerere-data4good"), ("--set=mono.iterations=12", "--set=decode.max_active=400")
    ulimi("run", "makerere_luganda", "--corpus", corpus, "--work", tmp_path, "--systems", "mono", *quicker)
    assert [len(read_split(tmp_path / "data/valid", split)) for split in ("train", "dev", "test")] == [2527, 91, 400]
    problems = csv.DictReader((tmp_path / "data/valid/problems.tsv").read_text().splitlines(), delimiter="\t")
    reasons = Counter(row["reason"] for row in problems)
    assert (reasons["the audio file is empty"], reasons["the audio file is missing"]) == (1200, 857)
    row = wers(tmp_path)["mono", "test"]
    assert row["overlap"]["speakers_in_train"] == row["overlap"]["sentences_in_lm"] == 0
    assert row["value"] < 82
