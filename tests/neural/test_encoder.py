import numpy as np
import pytest
from helpers import tiny_encoder

from ulimi.errors import UlimiError

torch = pytest.importorskip("torch", reason="needs torch, from the neural extra")
transformers = pytest.importorskip("transformers", reason="needs transformers, from the pretrained extra")
from ulimi.neural.encoder import Encoder  # noqa: E402

CPU = torch.device("cpu")


def noise(samples):
    return np.random.default_rng(0).normal(size=samples).astype("f4") / 10


def test_whispers_layers_are_those_of_its_own_forward_pass(tmp_path):
    folder, samples = tiny_encoder(tmp_path, "whisper"), noise(480_000)
    spectra = transformers.WhisperFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt").input_features
    with torch.no_grad():
        theirs = transformers.AutoModel.from_pretrained(folder).encoder(spectra, output_hidden_states=True)
    for ours, states in zip(Encoder(str(folder), CPU, 2).layers(samples), theirs.hidden_states[1:3], strict=True):
        assert ours == pytest.approx(torch.nn.functional.layer_norm(states[0], (24,)).numpy(), abs=1e-4)


@pytest.mark.parametrize("kind", ["whisper", "wav2vec2"])
def test_any_length_gives_a_frame_every_20_ms_and_depth_changes_no_layer(tmp_path, kind):
    whole, cut = (Encoder(str(tiny_encoder(tmp_path, kind)), CPU, depth) for depth in (None, 1))
    for samples in (800, 16_001, 480_321):
        layers = whole.layers(noise(samples))
        assert [len(each) for each in layers] == [-(-samples // 320)] * 3
        assert (cut.layers(noise(samples))[-1] == layers[0]).all()


def test_mistakes_get_a_message(tmp_path):
    with pytest.raises(UlimiError, match=r"(?s)cannot load .* local copy"):
        Encoder(str(tmp_path), CPU)
    with pytest.raises(UlimiError, match="has only 3 layers"):
        Encoder(str(tiny_encoder(tmp_path, "wav2vec2")), CPU, 4)
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"num_hidden_layers": 3', '"num_hidden_layers": 4'))
    with pytest.raises(UlimiError, match="lacks weights"):
        Encoder(str(tmp_path), CPU)
