"""Turning any system's hypotheses into its rows of results."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ulimi.corpus.manifest import FACTS, SCORED, SPLITS, Utterance, read_split
from ulimi.hmm.units import is_pause
from ulimi.lexicon.build import LEXICON
from ulimi.lexicon.dictionary import read_lexicon
from ulimi.lm.build import OVERLAP
from ulimi.lm.sources import without_tags
from ulimi.scoring.files import write_transcripts
from ulimi.scoring.metrics import Pair, character_error_rate, respelled, word_error_rate, word_errors, words_right
from ulimi.store import load_json, save_json
from ulimi.text.marks import without_diacritics, without_tone
from ulimi.text.normalise import is_tag

SCORES = "scores.json"
Transcripts = Mapping[str, Sequence[str]]
_LENIENT: dict[str, Callable[[str], str]] = {"wer_no_diacritics": without_diacritics, "wer_no_tone": without_tone}

log = logging.getLogger(__name__)


def references_of(utterances: Sequence[Utterance]) -> Transcripts:
    """Tags such as <music>, and Kaldi's !SIL, are not scored."""
    return {
        each.id: [word for word in each.words if not is_tag(word) and word.upper() != "!SIL"] for each in utterances
    }


class Referee:
    """`lexicon` and `lm` are those of whole words, which say what is out of vocabulary."""

    def __init__(self, data: Path, lexicon: Path, lm: Path) -> None:
        self._utterances = {split: read_split(data, split) for split in SPLITS}
        self._known, self._in_lm = read_lexicon(lexicon / LEXICON), load_json(lm / OVERLAP)["sentences"]
        self._notes = load_json(data / FACTS)["notes"]
        self.references = {
            split: {
                key: list(filter(self._is_word, words)) for key, words in references_of(self._utterances[split]).items()
            }
            for split in SCORED
        }

    def _is_word(self, word: str) -> bool:
        return word not in self._known or not all(is_pause(word, units) for units in self._known[word])

    def write(self, out: Path, hypotheses: Mapping[str, Transcripts], choices: Mapping[str, float],
              oracle_errors: Mapping[str, int] | None = None) -> None:  # fmt: skip
        """Write ref_SET.txt, hyp_SET.txt and scores.json. An utterance with no hypothesis is all deletions."""
        rows, errors, lengths = [], {}, {}
        for split, references in self.references.items():
            guesses = {key: hypotheses[split].get(key, []) for key in references}
            files = {"ref": f"ref_{split}.txt", "hyp": f"hyp_{split}.txt"}
            write_transcripts(out / files["ref"], references)
            write_transcripts(out / files["hyp"], guesses)
            pairs: list[Pair] = list(zip(references.values(), guesses.values(), strict=True))
            metrics = self._metrics(split, pairs)
            metrics["wer"] |= choices
            if oracle_errors:
                fewest, words = oracle_errors[split], metrics["wer"]["words"]
                metrics["oracle_wer"] = {"value": 100 * fewest / words, "errors": fewest, "words": words}
            rows += [{"set": split, "metric": metric, **row, **files} for metric, row in metrics.items()]
            errors[split] = [word_errors(*pair) for pair in pairs]
            lengths[split] = [len(reference) for reference, _ in pairs]
        chosen = ", ".join(f"{name} {value:g}" for name, value in choices.items())
        log.info(
            "WER %s%s",
            ", ".join(f"{row['set']} {row['value']:.2f}" for row in rows if row["metric"] == "wer"),
            chosen and f" ({chosen})",
        )
        save_json(
            out / SCORES,
            {"results": rows, "notes": self._notes, "utterance_errors": errors, "utterance_words": lengths},
        )

    def _metrics(self, split: str, pairs: list[Pair]) -> dict[str, dict[str, Any]]:
        wer, cer = word_error_rate(pairs), character_error_rate(pairs)
        unknown = sum(word not in self._known for reference, _ in pairs for word in reference)
        facts = {"oov": 100 * unknown / wer.total, "overlap": self._overlap(split)}
        metrics = {
            "wer": {"value": wer.percent, **wer.details("words"), **facts},
            "cer": {"value": cer.percent, **cer.details("characters")},
        }
        for metric, change in _LENIENT.items():
            rate = word_error_rate(lenient) if (lenient := respelled(pairs, change)) != pairs else wer
            metrics[metric] = {"value": rate.percent, **rate.details("words")}
        subsets = [each.custom.get("subset") for each in self._utterances[split]]
        for name in sorted({each for each in subsets if isinstance(each, str)}):
            if any(reference for (reference, _), own in zip(pairs, subsets, strict=True) if own == name):
                rate = word_error_rate([pair for pair, own in zip(pairs, subsets, strict=True) if own == name])
                metrics[f"wer_{name}"] = {"value": rate.percent, **rate.details("words")}
        if unknown:
            found = sum(word not in self._known for pair in pairs for word in words_right(*pair))
            metrics["oov_recall"] = {"value": 100 * found / unknown, "recognised": found, "words": unknown}
        return metrics

    def _overlap(self, split: str) -> dict[str, Any]:
        def sentence(utterance: Utterance) -> str:
            return without_tags(utterance.text or "")

        scored, train = self._utterances[split], self._utterances["train"]
        speakers, sentences = {each.speaker for each in scored}, list(filter(None, map(sentence, scored)))
        in_train, in_lm = set(map(sentence, train)), set(self._in_lm or ())
        return {
            "speakers": len(speakers),
            "speakers_in_train": len(speakers & {each.speaker for each in train}),
            "sentences": len(scored),
            "sentences_in_train": sum(text in in_train for text in sentences),
            "sentences_in_lm": None if self._in_lm is None else sum(text in in_lm for text in sentences),
            "unusable_audio": sum("unusable" in each.custom for each in scored),
        }


def chosen_weights(scores: Path) -> tuple[float, float]:
    """The LM weight and penalty that a folder of scores was made with."""
    row = load_json(scores / SCORES)["results"][0]
    return row["lm_weight"], row["penalty"]


def dev_errors(scores: Path) -> int:
    return sum(load_json(scores / SCORES)["utterance_errors"]["dev"])
