"""A small LSTM language model over subwords: training it, and scoring lattices with it."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ulimi.arrays import Array
from ulimi.lm.ngrams import START
from ulimi.lm.text import Text
from ulimi.neural.device import arrays_of, choose_device, tensors_of, use_one_core
from ulimi.neural.loop import Training, fit
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings

_ROWS, _LENGTH = 32, 32  # a batch is this many windows of this many tokens
_VALIDATIONS = 12


class Lstm(nn.Module):
    """The embedding is also the output layer."""

    def __init__(self, tokens: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding, self.bias = nn.Embedding(tokens, width), nn.Parameter(torch.zeros(tokens))
        self.lstm, self.dropout = nn.LSTM(width, width), nn.Dropout(dropout)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def forward(self, tokens: Tensor) -> Tensor:
        """Logits [time, batch, tokens] from tokens [time, batch]."""
        hidden, _ = self.lstm(self.dropout(self.embedding(tokens)))
        return nn.functional.linear(self.dropout(hidden), self.embedding.weight, self.bias)


def _batches(stream: Array, seed: int) -> list[Array]:
    """Sentences of like length, [time, batch], padded with -1. A long sentence is cut into windows."""
    random, most = np.random.default_rng(seed), 4 * _LENGTH
    sentences = np.split(stream, np.flatnonzero(stream == START)[1:])
    windows = [each[start : start + most + 1] for each in sentences for start in range(0, len(each) - 1, most)]
    lengths = np.array([len(window) for window in windows])
    order = np.argsort(lengths + 3 * random.random(len(windows)))
    batches = []
    for chosen in np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // (_ROWS * _LENGTH))) + 1):
        batches.append(np.full((lengths[chosen].max(), len(chosen)), -1))
        for column, index in enumerate(chosen):
            batches[-1][: lengths[index], column] = windows[index]
    return [batches[index] for index in random.permutation(len(batches))]


def _cost(model: Lstm, batch: Array) -> Tensor:
    tokens = torch.from_numpy(batch).to(model.bias.device)
    logits = model(tokens[:-1].clamp(min=0))
    return nn.functional.cross_entropy(logits.flatten(0, 1), tokens[1:].flatten(), ignore_index=-1, reduction="sum")


def train_lstm(text: Text, dev: Text, out: Path, settings: Settings, jobs: Jobs) -> tuple[dict[str, Array], float]:
    """The weights, and their perplexity on dev."""
    torch.manual_seed(0)
    model = Lstm(len(text.vocabulary), settings["neural_lm.width"], settings["neural_lm.dropout"])
    model.bias.data = torch.tensor(np.log((text.counts() + 1) / len(text.stream)), dtype=torch.float32)
    model.to(choose_device(settings["neural.device"]))
    epoch, dev_batches = lru_cache(1)(partial(_batches, text.stream)), _batches(dev.under(text.vocabulary).stream, 0)
    size, dev_tokens = len(epoch(0)), int((dev.stream != START).sum())
    steps = max(1, min(settings["neural_lm.epochs"] * size, settings["neural_lm.most_tokens"] // (_ROWS * _LENGTH)))

    def loss(step: int) -> Tensor:
        batches = epoch(step // size)
        return _cost(model, batches[step % size % len(batches)]) / (_ROWS * _LENGTH)

    def validate() -> float:
        return sum(float(_cost(model, batch)) for batch in dev_batches) / dev_tokens

    training = Training(steps, settings["neural_lm.learning_rate"], math.ceil(steps / _VALIDATIONS), weight_decay=0.1)
    least = fit(model, loss, validate, training, out, jobs)
    return arrays_of(model.state_dict()), math.exp(least)


class LstmScorer:
    """A state is a whole history. Its LSTM step is taken only once something follows it."""

    start = 0

    def __init__(self, model: Lstm, offsets: Array, pieces: Array) -> None:
        self._model, self._offsets, self._pieces = model, offsets, pieces
        self._numbers = {-len(model.bias) + START: 0}  # by parent * tokens + last token
        self._keys = list(self._numbers)
        self._row = {-1: 0}  # of `_table`, which holds h, c and the log of the softmax's sum
        self._table = np.zeros((256, 2 * model.lstm.hidden_size + 1), np.float32)
        self._embedding, self._bias = model.embedding.weight.detach().numpy(), model.bias.detach().numpy()

    def advance(self, states: Array, tokens: Array) -> tuple[Array, Array]:
        """A token of the lattice may be several pieces."""
        pairs, inverse = np.unique(states * len(self._offsets) + tokens, return_inverse=True)
        states, tokens = np.divmod(pairs, len(self._offsets))
        costs, firsts, lengths = (
            np.zeros(len(pairs)),
            self._offsets[tokens],
            self._offsets[tokens + 1] - self._offsets[tokens],
        )
        for depth in range(lengths.max()):
            rows = np.flatnonzero(lengths > depth)
            states[rows], cost = self._step(states[rows], self._pieces[firsts[rows] + depth])
            costs[rows] += cost
        return states[inverse], costs[inverse]

    def _step(self, states: Array, pieces: Array) -> tuple[list[int], Array]:
        listed = states.tolist()
        if fresh := [state for state in dict.fromkeys(listed) if state not in self._row]:
            self._compute(fresh)
        table, embedded = self._table[[self._row[state] for state in listed]], self._embedding[pieces]
        costs = table[:, -1] - np.einsum("ij,ij->i", table[:, : embedded.shape[1]], embedded) - self._bias[pieces]
        after = []
        for key in (states * len(self._bias) + pieces).tolist():
            after.append(self._numbers.setdefault(key, len(self._keys)))
            if after[-1] == len(self._keys):
                self._keys.append(key)
        return after, costs

    def _compute(self, states: list[int]) -> None:
        parents, pieces = np.divmod([self._keys[state] for state in states], len(self._bias))
        before = torch.from_numpy(self._table[[self._row[parent] for parent in parents.tolist()], :-1])
        with torch.no_grad():
            weights = self._model.lstm.parameters()
            hidden, cell = torch.lstm_cell(torch.from_numpy(self._embedding[pieces]), before.chunk(2, 1), *weights)
            logits = nn.functional.linear(hidden, self._model.embedding.weight, self._model.bias)
            rows = torch.cat([hidden, cell, logits.logsumexp(1, keepdim=True)], 1).numpy()
        used = len(self._row)
        if used + len(rows) > len(self._table):
            self._table = np.pad(self._table, ((0, used + len(rows)), (0, 0)))
        self._table[used : used + len(rows)] = rows
        self._row.update(zip(states, range(used, used + len(rows)), strict=True))


def lstm_scorers(weights: dict[str, Array], offsets: Array, pieces: Array) -> Callable[[], LstmScorer]:
    """Lattices are scored on the CPU, each job with one thread."""
    model = Lstm(*weights["embedding.weight"].shape).eval()
    model.load_state_dict(tensors_of(weights))

    def make() -> LstmScorer:
        use_one_core()
        return LstmScorer(model, offsets, pieces)

    return make
