"""Forward-backward over one-frame phones, for many sequences at once, in scaled probabilities.

The sequences are the last axis of every array, so that each arc is one vector operation.
"""

from typing import NamedTuple

import numpy as np

from ulimi.arrays import Array
from ulimi.kernels import vector_kernel

LANES = 32  # sequences that the loops take at a time; a multiple is fastest


class PhoneNet(NamedTuple):
    """A node is a phone: one frame of one column, then any number of another. It is left through its junction."""

    first: Array
    loop: Array
    junction: Array
    offsets: Array  # node n is entered over the arcs offsets[n] to offsets[n + 1]
    source: Array  # each arc's junction
    weight: Array
    leak: Array  # for each junction, the weight with which any node also leads to it


def chain(nodes: int) -> PhoneNet:
    """Phones in a row. Node n has the columns n and nodes + n."""
    each = np.arange(nodes)
    return PhoneNet(each, nodes + each, each, np.append(0, each), each[:-1], np.ones(nodes - 1), np.zeros(nodes))


def forward_backward(net: PhoneNet, emissions: Array, initial: Array) -> tuple[Array, Array]:
    """Each sequence's log total, and the posteriors of emissions [frames, columns, sequences].

    `initial` [nodes, sequences] weights the phone that is under way before the first frame. A path may end anywhere.
    A sequence with no path has the total -inf.
    """
    frames, _, lanes = emissions.shape
    kind, start = emissions.dtype, initial.sum(0)
    net = net._replace(weight=net.weight.astype(kind), leak=net.leak.astype(kind))
    alpha, scales = np.empty((frames + 1, len(net.first), lanes), kind), np.empty((frames, lanes), kind)
    alpha[0], posteriors = initial / np.maximum(start, 1e-30), np.zeros_like(emissions)
    _forward(net, emissions, alpha, scales)
    _backward(net, emissions, alpha, scales, posteriors)
    with np.errstate(divide="ignore", invalid="ignore"):
        totals = np.log(start) - np.log(scales).sum(0, dtype=np.float64)
    return np.where(scales.all(0), totals, -np.inf), posteriors


@vector_kernel
def _forward(net: PhoneNet, emissions: Array, alpha: Array, scales: Array) -> None:
    """Fill alpha [T + 1, nodes, L], each frame of which sums to 1, and scales [T, L], which made it so."""
    lanes = alpha.shape[2]
    junctions, total = np.empty((len(net.leak), lanes), alpha.dtype), np.empty(lanes, alpha.dtype)
    for t in range(len(emissions)):
        before, after, emitted, scale = alpha[t], alpha[t + 1], emissions[t], scales[t]
        for junction in range(len(net.leak)):
            leak = net.leak[junction]
            for lane in range(lanes):
                junctions[junction, lane] = leak
        for node in range(len(net.first)):
            onward = np.uint32(net.junction[node])
            for lane in range(lanes):
                junctions[onward, lane] += before[node, lane]
        total[:] = 0
        for node in range(len(net.first)):
            for lane in range(lanes):
                after[node, lane] = 0
            for arc in range(net.offsets[node], net.offsets[node + 1]):
                source, weight = np.uint32(net.source[arc]), net.weight[arc]
                for lane in range(lanes):
                    after[node, lane] += weight * junctions[source, lane]
            first, loop = np.uint32(net.first[node]), np.uint32(net.loop[node])
            for lane in range(lanes):
                after[node, lane] = after[node, lane] * emitted[first, lane] + before[node, lane] * emitted[loop, lane]
            for lane in range(lanes):
                total[lane] += after[node, lane]
        for lane in range(lanes):
            scale[lane] = 1 / total[lane] if total[lane] > 0 else 0
        for node in range(len(net.first)):
            for lane in range(lanes):
                after[node, lane] *= scale[lane]


@vector_kernel
def _backward(net: PhoneNet, emissions: Array, alpha: Array, scales: Array, posteriors: Array) -> None:
    """Add to posteriors [T, columns, L]."""
    lanes = alpha.shape[2]
    beta, junctions = np.ones(alpha.shape[1:], alpha.dtype), np.empty((len(net.leak), lanes), alpha.dtype)
    entering, staying, leaked = np.empty(lanes, alpha.dtype), np.empty(lanes, alpha.dtype), np.empty(lanes, alpha.dtype)
    for t in range(len(emissions) - 1, -1, -1):
        before, after, emitted, scale, posterior = alpha[t], alpha[t + 1], emissions[t], scales[t], posteriors[t]
        junctions[:] = 0
        for node in range(len(net.first)):
            first, loop = np.uint32(net.first[node]), np.uint32(net.loop[node])
            for lane in range(lanes):
                entering[lane] = beta[node, lane] * scale[lane] * emitted[first, lane]
            for lane in range(lanes):
                staying[lane] = beta[node, lane] * scale[lane] * emitted[loop, lane]
            for lane in range(lanes):
                posterior[first, lane] += after[node, lane] * beta[node, lane] - before[node, lane] * staying[lane]
            for lane in range(lanes):
                posterior[loop, lane] += before[node, lane] * staying[lane]
            for lane in range(lanes):
                beta[node, lane] = staying[lane]
            for arc in range(net.offsets[node], net.offsets[node + 1]):
                source, weight = np.uint32(net.source[arc]), net.weight[arc]
                for lane in range(lanes):
                    junctions[source, lane] += weight * entering[lane]
        leaked[:] = 0
        for junction in range(len(net.leak)):
            leak = net.leak[junction]
            for lane in range(lanes):
                leaked[lane] += leak * junctions[junction, lane]
        for node in range(len(net.first)):
            onward = np.uint32(net.junction[node])
            for lane in range(lanes):
                beta[node, lane] += junctions[onward, lane] + leaked[lane]
