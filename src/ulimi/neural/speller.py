"""What the CTC networks share: they hear clips, and give a probability for each symbol at each frame."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from ulimi.arrays import Array
from ulimi.corpus.manifest import Utterance
from ulimi.lexicon.alphabet import Alphabet
from ulimi.stages.jobs import Jobs

Clips = Callable[[int], Array]  # the input for each utterance, with time as its first axis


class Speller(nn.Module, ABC):
    alphabet: Alphabet
    rate: int  # of its input, a second
    frame_shift: float  # of its output, in seconds
    longest: float  # seconds that it hears at once
    is_reentrant = True  # several threads may run it

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def clips(self, utterances: Sequence[Utterance], scratch: Path, jobs: Jobs) -> Clips:
        """`utterances` are in order of speaker."""

    @abstractmethod
    def logits(self, clips: Sequence[Array]) -> Tensor:
        """[frames, clips, symbols], padded to the longest. In training mode, the clips are masked and distorted."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def forward(self, clips: Sequence[Array]) -> tuple[Tensor, Tensor]:
        """Log probabilities, and how many frames each clip has."""
        scores, lengths = self.logits(clips).float().log_softmax(2), torch.tensor([len(each) for each in clips])
        return scores, (lengths * len(scores) / lengths.max()).round().long().clamp(min=1)


def new_output(old: nn.Linear, before: Alphabet | None, alphabet: Alphabet) -> nn.Linear:
    """An output layer for `alphabet`. Symbols that the old one had start from their weights there."""
    new = nn.Linear(old.in_features, len(alphabet.symbols))
    new.bias.data[0] = math.log(4 * len(alphabet.symbols))  # or the whole network would first learn to say only blanks
    for symbol, row in before.numbers.items() if before else ():
        if (number := alphabet.numbers.get(symbol)) is not None:
            new.weight.data[number], new.bias.data[number] = old.weight.data[row], old.bias.data[row]
    return new
