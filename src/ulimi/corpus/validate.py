"""The one validation step: report each unusable clip or transcript with its reason, make missing sets, and go on."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ulimi.corpus.describe import describe
from ulimi.corpus.examine import Examined, Problem, examine
from ulimi.corpus.holdout import hold_out, split_whole
from ulimi.corpus.importing import CORPUS_LEXICON, CORPUS_LM, CORPUS_TEXT, TRANSCRIPTS
from ulimi.corpus.manifest import FACTS, SCORED, SPLITS, Corpus, hours_of, write_corpus
from ulimi.errors import UlimiError
from ulimi.lexicon.build import corpus_normaliser
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import save_json, write_text
from ulimi.text.reader import read_lines
from ulimi.text.tsv import write_tsv

log = logging.getLogger(__name__)


def validate(raw: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Write usable manifests with normalised text, problems.tsv, summary.md, and all the corpus's text for the LM."""
    normaliser = corpus_normaliser(raw, settings)
    text = [" ".join(normaliser.words(line)) for _, line in read_lines(raw / CORPUS_TEXT)]
    found = examine(raw, normaliser, jobs)
    report(found.problems, out / "problems.tsv")
    corpus, held_out = dict(found.corpus), [split for split in SCORED if not found.corpus[split]]
    notes = [*_complete(corpus, settings), *_leaks(found, corpus)]
    for note in notes:
        log.warning(note)
    for split, utterances in corpus.items():
        speakers = {each.speaker for each in utterances}
        log.info("%s: %d utterances, %.2f h, %d speakers", split, len(utterances), hours_of(utterances), len(speakers))
    write_corpus(out, corpus)
    write_text(out / "summary.md", describe(corpus) + "\n")
    for name, lines in ((CORPUS_TEXT, text), (TRANSCRIPTS, found.transcripts)):
        (out / name).write_text("".join(f"{line}\n" for line in lines if line), "utf-8")
    normaliser.save(out / "normaliser.json")
    usable = {split: [each for each in found.corpus[split] if "unusable" not in each.custom] for split in SPLITS}
    sizes = {split: {"utterances": len(each), "hours": hours_of(each)} for split, each in usable.items()}
    save_json(out / FACTS, {"held_out": held_out, "notes": notes, "usable": sizes})
    for name in (name for name in (CORPUS_LEXICON, CORPUS_LM) if (raw / name).exists()):
        shutil.copyfile(raw / name, out / name)


def report(problems: Sequence[Problem], path: Path) -> None:
    write_tsv(path, ("set", "utterance", "reason", "action", "audio", "detail"), problems)
    firsts = {(each.split, each.reason, each.action): each for each in reversed(problems)}
    for key, count in Counter((each.split, each.reason, each.action) for each in problems).items():
        each = firsts[key]
        log.warning("%s: %d %s: %s (first: %s, %s)", each.split, count, each.action, each.reason, each.utterance,
                    each.audio or "no file")  # fmt: skip
    if problems:
        log.warning("%s lists all %d", path.name, len(problems))


def _complete(corpus: Corpus, settings: Settings) -> list[str]:
    """See that each set has speech in it, making dev and test if need be. Returns notes on how they were made."""
    notes: list[str] = []
    if corpus["train"] and not corpus["test"]:
        made, notes = split_whole(corpus, settings["data.dev_speakers"], settings["data.test_speakers"])
        corpus.update(made)
    elif corpus["train"] and not corpus["dev"]:
        corpus["train"], corpus["dev"], *notes = hold_out(corpus["train"], settings["data.dev_speakers"])
    for split, utterances in corpus.items():
        if not any(each.text and "unusable" not in each.custom for each in utterances):
            raise UlimiError(f"the {split} set has no utterance with both usable audio and a transcript")
    return notes


def _leaks(found: Examined, corpus: Corpus) -> list[str]:
    """A set that was made here has its utterances' hashes under train."""
    trained, notes = {found.sounds["train", each.id] for each in corpus["train"]}, []
    for split in SCORED:
        source = split if found.corpus[split] else "train"
        if count := sum(found.sounds.get((source, each.id)) in trained for each in corpus[split]):
            notes.append(f"{count} {split} recordings are also in training, sample for sample.")
    return notes
