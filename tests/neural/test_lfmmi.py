import numpy as np
import pytest
from helpers import utterances

from ulimi.audio.mfcc import mel_centres
from ulimi.hmm.phone_lm import phone_net

torch = pytest.importorskip("torch", reason="needs torch, from the neural extra")
from ulimi.neural import augment  # noqa: E402
from ulimi.neural.lfmmi_loss import Denominator, lfmmi  # noqa: E402
from ulimi.neural.muon import orthogonalised  # noqa: E402
from ulimi.neural.stream import stream_of  # noqa: E402
from ulimi.neural.tdnnf import Tdnnf  # noqa: E402


@pytest.fixture
def stream():
    """Two utterances, each of three phones between long silences."""
    rows = np.zeros((300, 4), "i2")
    rows[:, 1] = np.repeat([0, 12, 16, 20, 0, 0, 16, 12, 20, 0], [60, 10, 20, 10, 50, 10, 20, 10, 10, 100])
    return stream_of(utterances(150, 150, alignment=rows), np.arange(2))


def test_the_stream_shortens_and_joins_silences_and_reads_between_frames(stream):
    assert stream.phones.tolist() == [0, 12, 16, 20, 0, 16, 12, 20, 0]
    assert np.diff(stream.starts).tolist() == [25, 10, 20, 10, 35, 20, 10, 10, 25]
    frames = stream.features.frames
    assert stream.read(np.array([0, 1.25, 999])) == pytest.approx(
        np.array([frames[35], 0.75 * frames[36] + 0.25 * frames[37], frames[224]])
    )


def test_a_phone_is_allowed_within_five_frames_of_its_place(stream):
    places = np.array([28.0, 120]) + np.arange(15)[:, None] * [3, 3.3]
    phones, allowed = stream.supervision(places)
    for lane in range(2):
        for place, mask in zip(places[:, lane].clip(max=164), allowed[1:, :, lane], strict=True):
            near = (stream.starts[:-1] - 5 <= place) & (place < stream.starts[1:] + 5)
            assert phones[mask, lane].tolist() == np.flatnonzero(near).tolist()


def test_the_gradient_matches_finite_differences_and_an_impossible_sequence_is_left_out(stream):
    pdfs = np.column_stack([stream.phones // 4, 6 + stream.phones // 4])
    phones, allowed = stream.supervision(np.array([10.0, 60, 90]) + 3 * np.arange(20)[:, None])
    allowed[7, :, 2] = False
    arguments = pdfs.T[:, phones], allowed, Denominator(*phone_net(stream.phones, pdfs))
    scores = torch.randn(20, 3, 12, generator=torch.Generator().manual_seed(0), requires_grad=True)
    objective, posteriors = lfmmi(scores, *arguments)
    objective.backward()
    assert posteriors.sum(2).numpy() == pytest.approx(np.tile([1, 1, 0], (20, 1)), abs=1e-5)
    assert not scores.grad[:, 2].any()
    up, down = (lfmmi(scores + step * scores.grad.sign(), *arguments)[0].item() for step in (0.01, -0.01))
    assert (up - down) / 0.02 == pytest.approx(scores.grad.abs().sum().item(), rel=0.01)
    assert not lfmmi(scores * torch.nan, *arguments)[0].isfinite()


@pytest.mark.parametrize("frames", [1, 3, 4, 50])
def test_the_network_gives_a_frame_for_every_three_and_keeps_sequences_apart(frames):
    network, batch = Tdnnf(5, 16, 4, 4, 7), torch.randn(frames, 2, 5)
    assert len(network(batch)) == -(-frames // 3)
    assert torch.allclose(network(batch)[:, 1:], network(batch[:, 1:]), atol=1e-5)


def test_a_peak_moves_by_at_most_the_warp(monkeypatch):
    monkeypatch.setattr(augment, "_COLOUR", 0)
    monkeypatch.setattr(augment, "_BAND_SHARE", 0)
    torch.manual_seed(0)
    peaks = augment.vary_spectra(torch.eye(40)[25].expand(1, 500, 40))[0].argmax(1)
    ratios = mel_centres(40)[25] / mel_centres(40)[peaks]
    assert [ratios.min(), np.median(ratios), ratios.max()] == pytest.approx([0.85, 1, 1.15], abs=0.04)


def test_a_speaker_with_a_tenth_of_the_speech_is_heard_more_often():
    rows = np.full((1000, 4), 12, "i2")
    heard, places = stream_of(utterances(900, 100, alignment=rows), np.arange(2)).fairer_shares()
    assert places.tolist() == [0, 0.9, 1]
    assert heard[1] == pytest.approx(900 / (900 + 100 * 9**0.6))


def test_an_echo_follows_a_click_and_never_comes_before_it(monkeypatch):
    monkeypatch.setattr(augment, "_NOISE", (-9, -8))
    torch.manual_seed(0)
    click = 3 * torch.eye(60)[20, :, None, None].expand(-1, 200, 40)
    heard = augment.add_room(click)
    assert torch.allclose(heard.std(0), click.std(0), atol=1e-3)
    assert 60 < (heard[21, :, 0] > heard[19, :, 0] + 0.05).sum() < 120
    assert (heard[19] - heard[18]).max() < 0.01


@pytest.mark.parametrize("shape", [(8, 30), (30, 8), (1, 9)])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_their_values(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.allclose(left.T @ orthogonalised(matrix) @ right.T, torch.eye(min(shape)), atol=0.35)
