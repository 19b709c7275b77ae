import itertools

import numpy as np
import pytest
from helpers import utterances
from world import tiny_denominator

from ulimi.sequence.criteria import Criteria
from ulimi.stages.jobs import Jobs

torch = pytest.importorskip("torch", reason="needs torch, from the neural extra")
from ulimi.neural import cross_entropy, loop  # noqa: E402
from ulimi.neural.dnn import Network, drop  # noqa: E402
from ulimi.neural.rbm import Rbm  # noqa: E402
from ulimi.neural.smbr import expected_right  # noqa: E402


def network(*sizes):
    torch.manual_seed(0)
    made = Network(2, sizes, sigmoid=True)
    made.scale += 1
    return made


def test_windows_repeat_the_edges_of_their_own_utterance():
    data = utterances(3, 4)
    windows = network(10, 3).windows(data, np.array([0, 2, 3]))
    assert (windows.numpy() == data.frames[[[0, 0, 0, 1, 2], [0, 1, 2, 2, 2], [3, 3, 3, 4, 5]]]).all()


def test_an_epoch_takes_each_frame_of_speech_once_and_a_share_of_the_silence(monkeypatch):
    monkeypatch.setattr(cross_entropy, "_SHUFFLED", 100)
    alignment = np.zeros((400, 4), "i2")
    alignment[::2, 1] = 12
    batches = cross_entropy.Batches(utterances(*[40] * 10, alignment=alignment), np.arange(9), 16, 0.25)
    first, second = (
        np.concatenate([batches[step] for step in range(start, start + batches.per_epoch)])
        for start in (0, batches.per_epoch)
    )
    assert sorted(first[first % 2 == 0]) == sorted(second[second % 2 == 0]) == list(range(0, 360, 2))
    assert len(set(first)) == len(first) == len(second) == 180 + 45
    assert set(first) != set(second)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = drop(torch.ones(301, 333), 0.2)
    assert [(values == 0).float().mean(), values.mean()] == pytest.approx([0.2, 1], abs=0.01)


@pytest.mark.parametrize("is_gaussian", [True, False])
def test_the_rbm_gradient_is_contrastive_divergence(is_gaussian):
    torch.manual_seed(0)
    rbm, visible = Rbm(torch.nn.Linear(4, 3), is_gaussian), torch.rand(6, 4)
    torch.manual_seed(1)
    rbm(visible).backward()
    torch.manual_seed(1)
    with torch.no_grad():
        dreamt = rbm.reconstruct(rbm.layer(visible))
        hidden, dreamt_hidden = rbm.layer(visible).sigmoid(), rbm.layer(dreamt).sigmoid()
    assert torch.allclose(rbm.layer.weight.grad, (dreamt_hidden.T @ dreamt - hidden.T @ visible) / 6, atol=1e-6)
    assert torch.allclose(rbm.layer.bias.grad, (dreamt_hidden - hidden).mean(0), atol=1e-6)
    assert torch.allclose(rbm.visible_bias.grad, (dreamt - visible).mean(0), atol=1e-6)


def test_an_rbm_learns_the_patterns_that_it_is_shown(tmp_path):
    torch.manual_seed(0)
    rbm, every = Rbm(torch.nn.Linear(6, 8), False), torch.tensor(list(itertools.product([0.0, 1], repeat=6)))
    patterns = [0b111000, 0b000111]
    training = loop.Training(400, 0.3, optimiser="sgd", momentum=0.5, clip=np.inf)
    loop.fit(rbm, lambda _: rbm(every[patterns * 8]), None, training, tmp_path, Jobs())
    assert (-rbm.free_energy(every, rbm.layer(every))).softmax(0)[patterns].sum() > 0.8


def test_the_smbr_gradient_of_the_weights_matches_finite_differences():
    world, scores, _, first = tiny_denominator(1, frames=30)
    batch, data = [(1, tiny_denominator(1, frames=24)[3]), (0, first)], utterances(30, 24)
    model, criteria = network(6, 5, scores.shape[1]), Criteria(world.unit_of_pdf, 0.5)
    expected_right(model, data, batch, criteria).backward()
    for parameter in model.parameters():
        way, values = parameter.grad.sign(), []
        for step in (0.01, -0.02, 0.01):
            parameter.data += step * way
            values.append(expected_right(model, data, batch, criteria).item())
        assert (values[0] - values[1]) / 0.02 == pytest.approx(parameter.grad.abs().sum().item(), rel=0.02)
