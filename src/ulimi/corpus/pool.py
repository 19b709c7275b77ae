"""The training speech of several corpora as one."""

import logging
from dataclasses import replace
from pathlib import Path

from ulimi.corpus.manifest import SCORED, hours_of, read_split, write_corpus
from ulimi.stages.digest import Digests
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings

log = logging.getLogger(__name__)


def pool_corpora(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Dev and test are those of `data`. Their recordings, or copies of them, are taken from no other corpus."""
    corpus = {split: read_split(data, split) for split in ("train", *SCORED)}
    digests = Digests()
    scored = {digests.file(each.audio) for split in SCORED for each in corpus[split]}
    for number, folder in enumerate(settings["multilingual.corpora"], 1):
        more = [each for each in read_split(Path(folder), "train") if digests.file(each.audio) not in scored]
        log.info("%.2f h from %s", hours_of(more), folder)
        tag = f"corpus{number}/"
        corpus["train"] += (
            replace(each, id=tag + each.id, speaker=tag + each.speaker, recording=tag + each.recording) for each in more
        )
    write_corpus(out, corpus)
