"""Error rates. A metric is counts for each utterance, so that totals and intervals are written once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from ulimi.arrays import Array
from ulimi.errors import UlimiError

Pair = tuple[Sequence[str], Sequence[str]]  # a reference and a hypothesis, as words
MAX_CHARACTERS = 500_000  # in one utterance: edit distance takes quadratic time
_RESAMPLES = 1000


@dataclass(frozen=True)
class ErrorRate:
    substitutions: int
    deletions: int
    insertions: int
    total: int  # words or characters in the references
    interval: tuple[float, float]  # 95%, in percent

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def percent(self) -> float:
        return 100 * self.errors / self.total

    def details(self, unit: str) -> dict[str, object]:
        edits = {name: getattr(self, name) for name in ("substitutions", "deletions", "insertions")}
        return {"errors": self.errors, unit: self.total, **edits, "interval": list(self.interval)}


def _numbered(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[list[int], list[int]]:
    """rapidfuzz compares the hashes of strings in a list, but small integers exactly."""
    numbers = {word: number for number, word in enumerate([*reference, *hypothesis])}
    return [numbers[word] for word in reference], [numbers[word] for word in hypothesis]


def word_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    return Levenshtein.distance(*_numbered(reference, hypothesis))


def words_right(reference: Sequence[str], hypothesis: Sequence[str]) -> list[str]:
    """The words that a least-error alignment matches."""
    blocks = Levenshtein.editops(*_numbered(reference, hypothesis)).as_matching_blocks()
    return [word for block in blocks for word in reference[block.a : block.a + block.size]]


def respelled(pairs: Iterable[Pair], change: Callable[[str], str]) -> list[Pair]:
    return [(list(map(change, reference)), list(map(change, hypothesis))) for reference, hypothesis in pairs]


def word_error_rate(pairs: Iterable[Pair]) -> ErrorRate:
    return _rate(_numbered(*pair) for pair in pairs)


def character_error_rate(pairs: Iterable[Pair]) -> ErrorRate:
    """Characters are code points, and the space between two words is one."""
    return _rate((" ".join(reference), " ".join(hypothesis)) for reference, hypothesis in pairs)


def _rate(pairs: Iterable[tuple[Sequence[object], Sequence[object]]]) -> ErrorRate:
    rows = []
    for reference, hypothesis in pairs:
        edits = Counter(edit[0] for edit in Levenshtein.editops(reference, hypothesis).as_list())
        rows.append((edits["replace"], edits["delete"], edits["insert"], len(reference)))
    counts = np.array(rows, np.int64).reshape(-1, 4)
    if not counts[:, 3].any():
        raise UlimiError("the references hold no words, so there is no error rate")
    substitutions, deletions, insertions, total = counts.sum(0).tolist()
    return ErrorRate(substitutions, deletions, insertions, total, bootstrap(counts[:, :3].sum(1), counts[:, 3]))


def bootstrap(errors: Array, totals: Array) -> tuple[float, float]:
    """Percentiles over resampled utterances (Bisani and Ney, 2004). Equal utterances are drawn together."""
    kinds, weights = np.unique(np.column_stack([errors, totals]), axis=0, return_counts=True)
    sums = np.random.default_rng(0).multinomial(len(errors), weights / len(errors), _RESAMPLES) @ kinds
    sums = sums[sums[:, 1] > 0]
    low, high = np.percentile(100 * sums[:, 0] / sums[:, 1], (2.5, 97.5))
    return round(float(low), 2), round(float(high), 2)
