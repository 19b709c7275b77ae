"""A frozen pretrained encoder, Whisper or of the wav2vec2 family, as a source of features."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import gelu, layer_norm

from ulimi.arrays import Array
from ulimi.audio.reader import SAMPLE_RATE
from ulimi.errors import UlimiError
from ulimi.neural.device import use_one_core
from ulimi.neural.pretrained import load_pretrained

FRAME = 320  # samples
_WINDOW = 30 * SAMPLE_RATE  # Whisper's limit; a longer utterance is heard in equal parts


class Encoder:
    def __init__(self, name: str, device: torch.device, depth: int | None = None) -> None:
        """Only the first `depth` layers are run."""
        model, self._extractor = load_pretrained(transformers.AutoModel, name, "encoder.model")
        self._is_whisper = model.config.model_type == "whisper"
        hop = getattr(model.config, "inputs_to_logits_ratio", 0) * getattr(model.config, "squeeze_factor", 1)
        if not self._is_whisper and (hop != FRAME or "input_values" not in self._extractor.model_input_names):
            raise UlimiError(f"{name} is neither Whisper nor of the wav2vec2 family")
        self.depth, self._device = depth or len(model.encoder.layers), device
        if self.depth > len(model.encoder.layers):
            raise UlimiError(f"encoder.layer: {name} has only {len(model.encoder.layers)} layers")
        del model.encoder.layers[self.depth + 1 :]  # one more stays, as some models normalise their last one's output
        self._model = (model.encoder if self._is_whisper else model).to(device).eval()

    def layers(self, samples: Array) -> list[Array]:
        """Each layer's output [frames, width], with every frame normalised."""
        use_one_core()
        samples = np.pad(samples, (0, -len(samples) % FRAME))
        parts = np.array_split(samples.reshape(-1, FRAME), -(-len(samples) // _WINDOW))
        with torch.no_grad():
            heard = [list(islice(self._states(part.ravel()), self.depth)) for part in parts]
            joined = (torch.cat(states) for states in zip(*heard, strict=True))
            return [layer_norm(each, each.shape[1:]).cpu().numpy() for each in joined]

    def _states(self, samples: Array) -> Iterator[Tensor]:
        """Whisper's own forward pass would pad every utterance to 30 s, so its layers are called here."""
        model, options = self._model, {"sampling_rate": SAMPLE_RATE, "return_tensors": "pt"}
        if self._is_whisper:
            spectra = self._extractor(samples, max_length=len(samples), **options).input_features.to(self._device)
            states = gelu(model.conv2(gelu(model.conv1(spectra)))).mT
            states = states + model.embed_positions.weight[: states.shape[1]]
            for layer in model.layers:
                states = layer(states, None)
                yield states[0]
        else:  # its first frame needs 400 samples
            wave = self._extractor(np.pad(samples, 40), **options).input_values.to(self._device)
            yield from (states[0] for states in model(wave, output_hidden_states=True).hidden_states[1:])
