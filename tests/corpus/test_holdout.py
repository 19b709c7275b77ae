from itertools import combinations

import pytest

from ulimi.corpus.holdout import hold_out, split_whole
from ulimi.corpus.manifest import Utterance


@pytest.mark.parametrize("shares", [(97, 3), (50, 49, 1), (100,), (30, 30, 30, 10)])
def test_dev_never_takes_a_main_speaker(shares):
    train = [
        Utterance(f"{who}-{n}", str(who), "a", "", duration=5) for who, share in enumerate(shares) for n in range(share)
    ]
    assert 4 <= len(hold_out(train, ())[1]) <= 12


def whole(speakers, sentence):
    return [Utterance(f"{s}-{n}", str(s), sentence(s, n), "", duration=5) for s in range(speakers) for n in range(60)]


@pytest.mark.parametrize("speakers", [1, 2, 3, 12])
@pytest.mark.parametrize("sentence", [lambda s, n: f"{s} {n}", lambda s, n: f"{n}", lambda s, n: f"{20 * s + n}"])
def test_an_unsplit_corpus_gets_sets_that_share_no_sentence_and_if_possible_no_speaker(speakers, sentence):
    utterances = whole(speakers, sentence)
    made, notes = split_whole({"train": utterances, "dev": [], "test": []}, (), ())
    for one, other in combinations(made, 2):
        assert not {each.text for each in made[one]} & {each.text for each in made[other]}
        shares_speakers = bool({each.speaker for each in made[one]} & {each.speaker for each in made[other]})
        assert shares_speakers == (speakers == 1 or (speakers == 2 and "test" not in (one, other)))
    assert len(made["train"]) > max(len(made["dev"]), len(made["test"])) / 2
    assert min(map(len, made.values())) >= 3
    lost = len(utterances) - sum(map(len, made.values()))
    assert (f"{lost} utterances are left out" in " ".join(notes)) == bool(lost)


def test_a_handful_of_commands_stays_in_every_set():
    made, _ = split_whole({"train": whole(6, lambda s, n: str(n % 3)), "dev": [], "test": []}, ["0"], ["1"])
    assert [{each.speaker for each in made[split]} for split in ("dev", "test")] == [{"0"}, {"1"}]
    assert sum(map(len, made.values())) == 360
