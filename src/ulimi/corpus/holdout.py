"""Making the dev and test sets that a corpus lacks."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from ulimi.corpus.manifest import SCORED, Corpus, Utterance
from ulimi.errors import UlimiError

_SIZES = {"test": (0.1, 3600), "dev": (0.08, 1800)}  # a share, and the most seconds; dev only has to choose two weights
_LARGEST_SPEAKER = 0.35  # of the speech; a speaker with more is too much to give up for dev alone
_SHARED, _FEWEST_SENTENCES = 0.15, 20  # of the sentences that two sets read, the most that dev or test keeps
_SPEAKER, _SENTENCE = attrgetter("speaker"), attrgetter("text")


def hold_out(train: list[Utterance], named: Sequence[str]) -> tuple[list[Utterance], list[Utterance], str]:
    """The rest of `train`, a dev set taken from it, and a sentence that says what was taken."""
    seconds, target = _seconds_by(_SPEAKER, train), _target("dev", train)
    most = _LARGEST_SPEAKER * sum(seconds.values())
    spare = {speaker: share for speaker, share in seconds.items() if share <= most}
    if named or sum(spare.values()) >= target / 2:
        speakers = _known(named, seconds, "dev") or _choose(spare, target)
        held, what = {each.id for each in train if each.speaker in speakers}, _listed(speakers)
    else:
        held = _choose(_seconds_by(attrgetter("id"), train), target)
        what = f"{len(held)} utterances (there are too few speakers to spare one)"
    rest = [utterance for utterance in train if utterance.id not in held]
    if not rest:
        raise UlimiError("there is no dev set, and too little training speech to take one from")
    dev = [utterance for utterance in train if utterance.id in held]
    return rest, dev, f"The corpus has no dev set, so dev is held out of training: {what}."


def split_whole(corpus: Corpus, dev_speakers: Sequence[str], test_speakers: Sequence[str]) -> tuple[Corpus, list[str]]:
    """Take test, and dev if there is none, out of train, so that no two of those share a speaker or a sentence."""
    whole, made, notes = corpus["train"], dict[str, list[Utterance]](), []
    rest, has_sentences = whole, len(set(map(_SENTENCE, whole))) >= _FEWEST_SENTENCES
    for split, named in (("test", test_speakers), ("dev", dev_speakers)):
        if corpus[split]:
            continue
        seconds, key = _seconds_by(_SPEAKER, rest), _SPEAKER
        spare = {
            speaker: seconds[speaker]
            for speaker in sorted(seconds, key=seconds.__getitem__)[:-1]
            if speaker not in dev_speakers
        }
        if named or spare:
            what = _listed(held := _known(named, seconds, split) or _choose(spare, _target(split, whole)))
        else:
            key = _SENTENCE if has_sentences else attrgetter("id")
            held, what = (
                _choose(_seconds_by(key, rest), _target(split, whole)),
                "some utterances, as no speaker can be spared",
            )
        made[split], rest = (
            [each for each in rest if key(each) in held],
            [each for each in rest if key(each) not in held],
        )
        notes.append(f"The corpus has no {split} set, so {split} is held out of training: {what}.")
        if not rest:
            raise UlimiError(f"there is no {split} set, and too little training speech to take one from")
    made["train"] = rest
    if all(each.speaker in (each.id, each.recording) for each in whole):
        notes.append("No speakers are named, so one person may be heard in several sets.")
    if has_sentences and (
        lost := len(whole) - sum(map(len, (made := _without_shared_sentences(made, whole)).values()))
    ):
        notes.append(f"{lost} utterances are left out, so that no sentence is in two sets.")
    return made, notes


def _without_shared_sentences(corpus: Corpus, whole: list[Utterance]) -> Corpus:
    """A sentence that several sets read stays in dev or test while that is too small, and otherwise in train."""
    seconds, readers = {split: _seconds_by(_SENTENCE, corpus[split]) for split in corpus}, defaultdict(list)
    for split in sorted(corpus, reverse=True):  # train, test, dev
        for sentence in seconds[split]:
            readers[sentence].append(split)
    home = {sentence: splits[0] for sentence, splits in readers.items()}
    shared = {sentence for sentence, splits in readers.items() if len(splits) > 1}
    claimed: set[str] = set()
    for split in (split for split in SCORED if split in corpus):
        own = seconds[split]
        lacking = _target(split, whole) - sum(own[sentence] for sentence in own if sentence not in shared)
        free = sorted(_shuffled(own.keys() & shared - claimed), key=lambda sentence: home[sentence] == "train")
        for sentence in free[: max(1, round(_SHARED * len(shared)))]:
            if lacking > 0:
                home[sentence], lacking = split, lacking - own[sentence]
                claimed.add(sentence)
    return {
        split: [each for each in utterances if home[_SENTENCE(each)] == split] for split, utterances in corpus.items()
    }


def _seconds_by(key: Callable[[Utterance], str], utterances: Iterable[Utterance]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for utterance in utterances:
        seconds[key(utterance)] += utterance.seconds
    return seconds


def _target(split: str, utterances: Iterable[Utterance]) -> float:
    share, most = _SIZES[split]
    return min(share * sum(each.seconds for each in utterances), most)


def _known(named: Sequence[str], seconds: dict[str, float], split: str) -> set[str]:
    if absent := [speaker for speaker in named if speaker not in seconds]:
        raise UlimiError(f"data.{split}_speakers: {absent[0]} is not a training speaker with usable audio")
    return set(named)


def _listed(speakers: set[str]) -> str:
    is_short = len(speakers) <= 5 and max(map(len, speakers)) <= 40
    return f"speakers {', '.join(sorted(speakers))}" if is_short else f"{len(speakers)} speakers"


def _shuffled(keys: Iterable[str]) -> list[str]:
    """In an order that depends only on their names."""
    return sorted(keys, key=lambda key: (zlib.crc32(key.encode()), key))


def _choose(seconds: dict[str, float], target: float) -> set[str]:
    """Keys worth about `target` seconds."""
    chosen, total = set(), 0.0
    for key in _shuffled(seconds):
        if total < target and total + seconds[key] <= 1.5 * target:
            chosen.add(key)
            total += seconds[key]
    if total < target / 2 and len(chosen) < len(seconds):
        chosen.add(min(sorted(seconds.keys() - chosen), key=seconds.__getitem__))
    return chosen
