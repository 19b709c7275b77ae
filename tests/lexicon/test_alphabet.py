import numpy as np
import pytest

from ulimi.corpus.manifest import Utterance, write_corpus
from ulimi.errors import UlimiError
from ulimi.hmm.letters import Letters
from ulimi.lexicon.alphabet import Alphabet, check_alphabet, read_alphabet
from ulimi.stages.jobs import Jobs


@pytest.mark.parametrize("text", ["# Coqui's\n \na\nb\né\n\\#\n", "\ufeffb \r\n\r\ne\u0301\r\n\\#\r\na\r\na"])
def test_an_alphabet_file_reads_the_same_however_it_was_saved(write, text):
    assert read_alphabet(write("alphabet.txt", text), "utf-8").letters == ["#", "a", "b", "é"]


def test_two_letters_on_a_line_are_an_error(write):
    with pytest.raises(UlimiError, match=r"alphabet\.txt:2: expected one character, not ny"):
        read_alphabet(write("alphabet.txt", "a\nny\n"), "utf-8")


def test_the_check_names_each_character_outside_the_alphabet(write, tmp_path, caplog):
    texts = {"train": "abé <music> ab", "dev": "ba", "test": "ax"}
    write_corpus(tmp_path, {split: [Utterance(split, "s", text, "")] for split, text in texts.items()})
    check_alphabet(tmp_path, tmp_path, {"alphabet.file": write("given", "A\nB\nX\n"), "data.encoding": "utf-8"}, Jobs())
    assert Alphabet.load(tmp_path) == read_alphabet(tmp_path / "alphabet.txt", "utf-8") == Alphabet(["a", "b"])
    assert (tmp_path / "characters.tsv").read_text().splitlines()[3:] == [
        "x\tLATIN SMALL LETTER X\tno\t0\t0\t1\ttest",
        "é\tLATIN SMALL LETTER E WITH ACUTE\tno\t1\t0\t0\ttrain",
    ]
    assert "not in it: x é" in caplog.text


def test_words_and_pieces_are_spelled_with_the_nearest_letters():
    alphabet = Alphabet(list("abC"))
    assert (alphabet.encode(["ab", "[noise]", "C"]), alphabet.encode(["x"])) == ([1, 2, 3, 1, 4], None)
    spelled = ["".join(alphabet.spell(token, True)) for token in ("áb", "+bc", "a-b", "ax", "<unk>", "+")]
    assert spelled == ["▁ab", "bC", "▁ab", "", "", ""]


def test_greedy_decoding_merges_repeats_unless_a_blank_parts_them():
    assert Letters.of(Alphabet(list("ab"))).greedy_words(np.eye(4)[[0, 1, 2, 2, 0, 2, 3, 1, 0, 1, 3]]) == ["aab", "b"]
