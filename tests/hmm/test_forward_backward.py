import numpy as np
import pytest

from ulimi.arrays import row_of_each
from ulimi.hmm.forward_backward import chain, forward_backward
from ulimi.hmm.phone_lm import phone_net


def random_net(seed):
    random = np.random.default_rng(seed)
    phones = random.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
    return phone_net(phones, np.column_stack([2 * phones + np.roll(phones, 1) % 2, 8 + phones])), phones


def dense_total(net, emissions, initial):
    """By one matrix of all transitions, with no scaling."""
    entering = np.zeros((len(net.leak), len(net.first)))
    np.add.at(entering, (net.source, row_of_each(net.offsets)), net.weight)
    moves, alpha = entering[net.junction] + net.leak @ entering, initial
    for emitted in emissions:
        alpha = (alpha @ moves) * emitted[net.first] + alpha * emitted[net.loop]
    return np.log(alpha.sum())


@pytest.mark.parametrize(("kind", "lanes"), [("f4", 32), ("f8", 3)])
def test_totals_match_dense_matrices_and_posteriors_are_their_derivatives(kind, lanes):
    (net, common), _ = random_net(0)
    emissions = np.random.default_rng(1).lognormal(size=(6, 12, lanes))
    totals, posteriors = forward_backward(net, emissions.astype(kind), 3 * common[:, None].repeat(lanes, 1))
    for lane in (0, lanes - 1):
        own = emissions[..., lane]
        assert totals[lane] == pytest.approx(dense_total(net, own, 3 * common), abs=1e-4)
        nudged = [dense_total(net, own * (1 + 1e-6 * way.reshape(own.shape)), 3 * common) for way in np.eye(own.size)]
        slopes = (np.array(nudged) - dense_total(net, own, 3 * common)) / 1e-6
        assert posteriors[..., lane].ravel() == pytest.approx(slopes, abs=1e-4)


def test_a_chain_counts_its_segmentations_and_a_blocked_sequence_has_no_posteriors():
    emissions, initial = np.ones((6, 6, 2)), np.array([[1.0, 1], [0, 0], [0, 0]])
    emissions[-1, [0, 1, 3, 4]] = 0  # must end in the third phone
    emissions[2, :, 1] = 0
    totals, posteriors = forward_backward(chain(3), emissions, initial)
    assert totals == pytest.approx([np.log(15), -np.inf])
    assert posteriors.sum(1) == pytest.approx(np.tile([1, 0], (6, 1)))


def test_the_phone_model_is_the_relative_frequency_after_each_history():
    (net, common), phones = random_net(0)
    assert np.bincount(net.source, net.weight) == pytest.approx(1)
    assert common.sum() == pytest.approx(1)
    after_two_zeros = phones[(np.roll(phones, 1) == 0) & (np.roll(phones, 2) == 0)]
    arcs = net.source == net.leak.argmax()  # the commonest history
    found = np.bincount(net.loop[row_of_each(net.offsets)[arcs]] - 8, net.weight[arcs])
    assert found == pytest.approx(np.bincount(after_two_zeros) / len(after_two_zeros))
