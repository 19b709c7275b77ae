"""The one validation step: report each unusable clip or transcript with its reason, and go on."""

import logging
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ulimi.audio.reader import UnusableAudio
from ulimi.corpus.holdout import hold_out
from ulimi.corpus.importing import CORPUS_LEXICON, CORPUS_TEXT, TRANSCRIPTS
from ulimi.corpus.manifest import SPLITS, Corpus, Utterance, hours_of, read_split, write_corpus
from ulimi.errors import UlimiError
from ulimi.lexicon.build import corpus_normaliser
from ulimi.stages.jobs import Jobs, shards_of
from ulimi.stages.settings import Settings
from ulimi.store import save_json
from ulimi.text.normalise import Normaliser
from ulimi.text.reader import read_lines
from ulimi.text.tsv import write_tsv

_SHORTEST = 0.05  # seconds: three frames
_SHARD_SECONDS = 300

log = logging.getLogger(__name__)


def validate(raw: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Write usable manifests with normalised text, problems.tsv, and all the corpus's text for the LM."""
    normaliser = corpus_normaliser(raw, settings)
    corpus: Corpus = {}
    problems = []
    text = [" ".join(normaliser.words(line)) for _, line in read_lines(raw / CORPUS_TEXT)]
    transcripts = []
    for split in SPLITS:
        corpus[split] = []
        for utterance, fault in _examine_all(read_split(raw, split), normaliser, jobs, split):
            if split == "train":  # a transcript is good LM text even when its audio is lost
                transcripts.append(utterance.text or "")
            reason, action = _verdict(utterance, fault, split)
            if reason:
                problems.append((split, utterance.id, reason, action, utterance.audio))
            if action != "left out":
                corpus[split].append(replace(utterance, custom={**utterance.custom, "unusable": fault}) if fault
                                     else utterance)  # fmt: skip
    counts = Counter((split, reason, action) for split, _, reason, action, _ in problems)
    for (split, reason, action), count in counts.items():
        example = next(each for each in problems if (each[0], each[2]) == (split, reason))
        log.warning("%s: %d %s: %s (first: %s, %s)", split, count, action, reason, example[1], example[4] or "no file")
    if problems:
        log.warning("problems.tsv lists all %d", len(problems))
    note = _complete(corpus, settings)
    for split, utterances in corpus.items():
        hours, speakers = hours_of(utterances), {each.speaker for each in utterances}
        log.info("%s: %d utterances, %.2f h, %d speakers", split, len(utterances), hours, len(speakers))
    write_corpus(out, corpus)
    write_tsv(out / "problems.tsv", ("set", "utterance", "reason", "action", "audio"), problems)
    for name, lines in ((CORPUS_TEXT, text), (TRANSCRIPTS, transcripts)):
        (out / name).write_text("".join(f"{line}\n" for line in lines if line), "utf-8")
    normaliser.save(out / "normaliser.json")
    save_json(out / "corpus.json", {"held_out_dev": note})
    if (raw / CORPUS_LEXICON).exists():
        shutil.copyfile(raw / CORPUS_LEXICON, out / CORPUS_LEXICON)


def _examine_all(
    utterances: list[Utterance], normaliser: Normaliser, jobs: Jobs, split: str
) -> list[tuple[Utterance, str]]:
    def examine(shard: range) -> list[tuple[Utterance, str]]:
        return [_examine(utterances[index], normaliser) for index in shard]

    shards = shards_of((utterance.seconds for utterance in utterances), _SHARD_SECONDS)
    return [result for results in jobs.map(examine, shards, f"checking {split}") for result in results]


def _examine(utterance: Utterance, normaliser: Normaliser) -> tuple[Utterance, str]:
    """The utterance with its true length and normalised text, and what is wrong with its audio."""
    if utterance.text is not None:
        text = " ".join(normaliser.words(utterance.text))
        original = {"original": utterance.text} if text != utterance.text else {}
        utterance = replace(utterance, text=text, custom={**utterance.custom, **original})
    try:
        if not utterance.audio:
            raise UnusableAudio("no audio is listed")
        if utterance.duration == 0:
            raise UnusableAudio("the segment does not end after it starts")
        samples, rate = utterance.samples()
        if len(samples) < _SHORTEST * rate:
            raise UnusableAudio(f"the audio is shorter than {_SHORTEST} s")
        if samples.min() == samples.max():
            raise UnusableAudio("the audio is silent")
    except UnusableAudio as fault:
        return utterance, str(fault)
    if utterance.start == 0 and utterance.duration is None:
        return replace(utterance, header=replace(utterance.header, samples=len(samples))), ""
    return replace(utterance, duration=len(samples) / rate), ""


def _verdict(utterance: Utterance, fault: str, split: str) -> tuple[str, str]:
    """The reason to report the utterance, if any, and what becomes of it. Nothing scorable leaves dev or test."""
    if utterance.text is None:
        return "there is no transcript", "left out"
    if fault:
        return fault, "left out" if split == "train" else "scored as deletions"
    if not utterance.text:
        emptied = " after normalisation" if utterance.custom.get("original", "").strip() else ""
        return f"the transcript is empty{emptied}", "left out" if split == "train" else "kept"
    if any(map(str.isdigit, utterance.text)):
        return "the transcript has digits", "kept"
    spelled = any(map(str.isdigit, utterance.custom.get("original", "")))
    return "its numbers were spelled out, perhaps not as they were said" if spelled else "", "kept"


def _complete(corpus: Corpus, settings: Settings) -> str:
    """See that each set has speech in it, making dev if need be. Returns a note on how dev was made."""
    note = ""
    if corpus["train"] and not corpus["dev"]:
        corpus["train"], corpus["dev"], note = hold_out(corpus["train"], settings["data.dev_speakers"])
        log.warning(note)
    for split, utterances in corpus.items():
        if not any(each.text and "unusable" not in each.custom for each in utterances):
            raise UlimiError(f"the {split} set has no utterance with both usable audio and a transcript")
    return note
