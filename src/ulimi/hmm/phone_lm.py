"""The denominator of lattice-free MMI: an unsmoothed n-gram model of the training phones (Povey et al., 2016)."""

import numpy as np

from ulimi.arrays import Array, offsets_of
from ulimi.hmm.forward_backward import PhoneNet

_HISTORIES, _LEAST_COUNT = 1000, 10  # the commonest pairs of phones are histories; after the others, one phone is
_LEAK = 0.05  # lets any phone follow any other, so that no sequence is out of reach


def phone_net(phones: Array, pdfs: Array) -> tuple[PhoneNet, Array]:
    """From a sequence of phones and their pdfs [phones, 2]: the net, and how common each of its nodes is."""
    phones = phones.astype(np.int64)
    _, pair, counts = np.unique((np.roll(phones, 1) << 16) + phones, return_inverse=True, return_counts=True)
    is_history = (counts >= _LEAST_COUNT) & (np.argsort(np.argsort(-counts, kind="stable")) < _HISTORIES)
    _, history, seen = np.unique(np.where(is_history[pair], pair, -1 - phones), return_inverse=True, return_counts=True)
    nodes, node, uses = np.unique(np.column_stack([history, pdfs]), axis=0, return_inverse=True, return_counts=True)
    arcs, taken = np.unique(node * len(seen) + np.roll(history, 1), return_counts=True)
    target, source = np.divmod(arcs, len(seen))
    junction, first, loop = map(np.ascontiguousarray, nodes.T)
    offsets, leak = offsets_of(np.bincount(target)), _LEAK * seen / len(phones)
    return PhoneNet(first, loop, junction, offsets, source, taken / seen[source], leak), uses / len(phones)
