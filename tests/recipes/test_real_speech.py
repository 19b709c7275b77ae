"""Whole recipes on real speech. The bounds lie a little above the figures in each recipe's RESULTS.md."""

import csv
import json
from collections import Counter

from helpers import shared, ulimi, wers

from ulimi.corpus.manifest import read_split


def test_amharic(tmp_path):
    corpus = shared("speech/alffa/ASR/AMHARIC")
    output = ulimi("run", "alffa_amharic", "--corpus", corpus, "--work", tmp_path, "--systems", "mono")
    rows = wers(tmp_path)
    assert (rows["mono", "dev"]["words"], rows["mono", "test"]["words"]) == (1115, 6203)
    assert "units never occur in training" in output
    assert rows["mono", "dev"]["value"] < 34
    assert rows["mono", "test"]["value"] < 62


def test_luganda(tmp_path):
    less = ("neural_lm.enabled=false", "subword.sizes=300", "subword.methods=bpe", "subword_decode.adaptation_passes=1")
    quicker = [f"--set={each}" for each in (*less, "subword_decode.max_active=800", "subword_decode.beam=11")]
    corpus = shared("speech/makerere-data4good")
    ulimi("run", "makerere_luganda", "--corpus", corpus, "--work", tmp_path, "--systems", "sat", *quicker)
    assert [len(read_split(tmp_path / "data/valid", split)) for split in ("train", "dev", "test")] == [2527, 91, 400]
    problems = csv.DictReader((tmp_path / "data/valid/problems.tsv").read_text().splitlines(), delimiter="\t")
    reasons = Counter(row["reason"] for row in problems)
    assert (reasons["the audio file is empty"], reasons["the audio file is missing"]) == (1200, 857)
    words, combined = (wers(tmp_path)[system, "test"] for system in ("sat", "sat+mbr"))
    assert words["overlap"]["speakers_in_train"] == words["overlap"]["sentences_in_lm"] == 0
    assert words["value"] < 58
    assert combined["value"] < 0.95 * words["value"]
    rows = json.loads((tmp_path / "results.json").read_text())["results"]
    recalls = {row["system"]: row["value"] for row in rows if (row["metric"], row["set"]) == ("oov_recall", "test")}
    assert recalls["sat"] == 0 < 8 < recalls["sat+subword+rescore"]
