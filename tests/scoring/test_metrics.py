import json
import random
import re
import shutil
import subprocess

import numpy as np
import pytest
import scipy.stats
from helpers import demo_sentences, ulimi
from hypothesis import given
from hypothesis import strategies as st

from ulimi.scoring.evaluate import steadiest_minimum
from ulimi.scoring.metrics import character_error_rate, word_error_rate
from ulimi.scoring.significance import paired_p_value

WORDS = st.lists(st.sampled_from(["a", "b", "ab", "ŋ"]), max_size=9)


def edit_distance(reference, hypothesis):
    row = list(range(len(hypothesis) + 1))
    for i, said in enumerate(reference, 1):
        above, row = row, [i]
        for j, heard in enumerate(hypothesis):
            row.append(min(above[j] + (said != heard), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@given(WORDS.filter(bool), WORDS)
def test_errors_are_the_minimum_edit_distance(reference, hypothesis):
    rate = word_error_rate([(reference, hypothesis)])
    assert rate.errors == edit_distance(reference, hypothesis)
    assert rate.deletions - rate.insertions == len(reference) - len(hypothesis)
    assert character_error_rate([(reference, hypothesis)]).errors == edit_distance(
        " ".join(reference), " ".join(hypothesis)
    )


def test_the_interval_agrees_with_the_binomial_one():
    rate = word_error_rate([(["a"], ["a"])] * 1400 + [(["a"], ["b"])] * 600)
    half = 196 * (0.3 * 0.7 / 2000) ** 0.5
    assert rate.interval == pytest.approx((30 - half, 30 + half), abs=0.3)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sclite, from Debian's sctk")
def test_the_command_counts_as_sclite_does(write):
    chance, references = random.Random(0), demo_sentences()
    guesses = [
        [new for word in words for new in chance.choice([[word]] * 6 + [[], ["x"], [word, "y"]])]
        for words in references
    ]
    files = {}
    for name, rows in (("ref", references), ("hyp", guesses)):
        files[name] = write(name, "".join(f"u_{n} {' '.join(row)}\n" for n, row in enumerate(rows)))
        files[f"-{name[0]}"] = write(f"{name}.trn", "".join(f"{' '.join(row)} (u_{n})\n" for n, row in enumerate(rows)))
    command = ["sctk", "sclite", "-r", files["-r"], "-h", files["-h"], "-i", "spu_id", "-o", "rsum", "stdout"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    _, words, _, _, _, _, errors, _ = map(int, re.findall(r"\d+", re.search(r"\| +Sum .*", report)[0]))
    ours = json.loads(ulimi("score", files["ref"], files["hyp"], "--json"))
    assert (ours["errors"], ours["words"], ours["wer"]) == (errors, words, pytest.approx(100 * errors / words))


def test_the_command_with_a_missing_hypothesis_and_another_spelling(write):
    ref, hyp = write("ref", "b n'a Café\na x y\n"), write("hyp", "\ufeffb n’a cafe\u0301\r\n")
    assert "WER 75.00  (3 / 4 words: 1 sub, 2 del, 0 ins" in ulimi("score", ref, hyp)
    assert "WER 50.00" in ulimi("score", ref, hyp, "--clean")
    assert "ref:2: a is not in" in ulimi("score", hyp, ref, status=1)


def test_scoring_without_tone_keeps_the_dot_below(write):
    ref, hyp = write("ref", "a ọ̀rọ̀ jël ŋ a\n"), write("hyp", "a ọrọ jel n a\n")
    options = ([], ["--no-tone"], ["--no-diacritics"])
    assert [json.loads(ulimi("score", ref, hyp, "--json", *each))["errors"] for each in options] == [3, 2, 1]


@pytest.mark.parametrize("seed", range(4))
def test_the_paired_test_agrees_with_scipys_exact_one(seed):
    first, second = np.random.default_rng(seed).poisson([[2], [3]], (2, 12))
    exact = scipy.stats.permutation_test((first, second), lambda a, b: a.sum() - b.sum(), permutation_type="samples")
    assert paired_p_value(first, second) == pytest.approx(exact.pvalue, abs=0.015)


def test_the_command_compares_two_systems(write):
    ref, worse = (write(word, "".join(f"u{n} {word}\n" for n in range(5))) for word in "ab")
    found = json.loads(ulimi("score", ref, ref, "--against", worse, "--json"))
    assert (found["wer"], found["against_wer"], found["p"]) == (0, 100, pytest.approx(2 / 2**5, abs=0.01))


def test_a_broad_valley_beats_a_lucky_dip():
    errors = np.full((9, 5), 100)
    errors[1, 1], errors[5:8, 1:4] = 90, 92
    assert steadiest_minimum(errors) == (6, 2)
