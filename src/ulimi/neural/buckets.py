"""Batches of utterances with about the same length, so that little is padded."""

from functools import lru_cache

import numpy as np

from ulimi.arrays import Array

_JITTER = 0.1  # of a length, so that an utterance has other company in each epoch


class Buckets:
    """A batch has about `size` of the lengths, or one utterance. Every epoch has all utterances, in as many batches."""

    def __init__(self, lengths: Array, size: float) -> None:
        self._lengths, self._runs, start = lengths, [], 0
        falling = np.sort(lengths)[::-1]
        while start < len(lengths):
            self._runs.append(slice(start, start := start + max(1, int(size / falling[start]))))
        self._epoch, self.per_epoch = lru_cache(1)(self._deal), len(self._runs)

    def _deal(self, epoch: int) -> list[Array]:
        random = np.random.default_rng(epoch)
        order = np.argsort(-self._lengths * random.uniform(1, 1 + _JITTER, len(self._lengths)))
        return [order[self._runs[run]] for run in random.permutation(self.per_epoch)]

    def __getitem__(self, batch: int) -> Array:
        return self._epoch(batch // self.per_epoch)[batch % self.per_epoch]
