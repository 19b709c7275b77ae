"""Lattices with an arc for each phone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ulimi.arrays import Array
from ulimi.hmm.hmm_set import HmmSet
from ulimi.hmm.viterbi import state_runs
from ulimi.kernels import inplace_kernel
from ulimi.store import load_arrays, save_arrays

NONE = -1
# A token stands on its last phone. Costs are unscaled negative natural logs, and `acoustic` includes the
# HMM's transitions. Along any path `lm` sums to the sentence's exact cost; a token's share may be spread
# over the arcs that lead up to it. Arcs that leave the start take no time and have no phone.
ARC = np.dtype([("source", "<i4"), ("target", "<i4"), ("token", "<i4"), ("hmm", "<i4"), ("phone", "<i4"),
                ("acoustic", "<f4"), ("lm", "<f4"), ("pronunciation", "<f4")])  # fmt: skip


@dataclass(frozen=True)
class Lattice:
    """Node 0 is the start and the last node the end. Every arc into a node comes before any arc out of it."""

    arcs: Array
    frames: Array  # the time of each node
    frame_shift: float  # seconds

    def best_path(self, lm_weight: float, penalty: float = 0.0) -> Array:
        """The arcs that minimise acoustic / lm_weight + lm + pronunciation + penalty * tokens."""
        size = len(self.frames)
        path = np.empty(size, np.int64)
        first = _best_path(self.arcs, 1 / lm_weight, float(penalty), np.full(size, np.inf), np.empty_like(path), path)
        return self.arcs[path[first:]]

    def best_tokens(self, lm_weight: float, penalty: float = 0.0) -> list[int]:
        tokens = self.best_path(lm_weight, penalty)["token"]
        return list(tokens[tokens != NONE].tolist())

    def state_runs(self, hmms: HmmSet, scores: Array) -> tuple[Array, ...]:
        """Where each arc's states lie, given the utterance's scores [frames, pdfs].

        Arcs with one HMM between the same frames are one segment. Returns each arc's segment; and for each stay in
        a state, its segment, pdf, first frame and one past its last.
        """
        width, arcs = len(scores) + 1, self.arcs
        keys = (arcs["hmm"].astype(np.int64) * width + self.frames[arcs["source"]]) * width
        keys, segment = np.unique(keys + self.frames[arcs["target"]], return_inverse=True)
        return segment, *state_runs(hmms, scores, keys // width**2, keys // width % width, keys % width).T


@inplace_kernel
def _best_path(arcs: Array, scale: float, penalty: float, costs: Array, came_by: Array, path: Array) -> int:
    """Writes the path's arcs at the end of `path` [nodes], and returns where they begin."""
    costs[0] = 0
    for index in range(len(arcs)):
        arc = arcs[index]
        cost = costs[arc.source] + scale * arc.acoustic + arc.lm + arc.pronunciation + penalty * (arc.token != NONE)
        if cost < costs[arc.target]:
            costs[arc.target], came_by[arc.target] = cost, index
    node, first = len(costs) - 1, len(path)
    while node != 0 and costs[node] < np.inf:
        first -= 1
        path[first] = came_by[node]
        node = arcs[came_by[node]].source
    return first


def depths(arcs: Array, nodes: int) -> Array:
    """The most arcs on a path to each node. `arcs` are in a lattice's order."""
    depth = np.zeros(nodes, np.int64)
    _deepen(arcs, depth)
    return depth


@inplace_kernel
def _deepen(arcs: Array, depth: Array) -> None:
    for arc in arcs:
        depth[arc.target] = max(depth[arc.target], depth[arc.source] + 1)


def save_lattices(folder: Path, split: str, shard: int, lattices: Mapping[str, Lattice]) -> None:
    every = lattices.values()
    header = {
        "utterances": [(key, len(each.arcs), len(each.frames), each.frame_shift) for key, each in lattices.items()]
    }
    arrays = {name: np.concatenate([getattr(each, name) for each in every]) for name in ("arcs", "frames")}
    save_arrays(folder / f"lattices_{split}_{shard:05}.npz", header, arrays)


def lattice_files(folder: Path, split: str) -> list[Path]:
    return sorted(folder.glob(f"lattices_{split}_*.npz"))


def load_lattices(path: Path) -> Iterator[tuple[str, Lattice]]:
    header, arrays = load_arrays(path)
    arcs, frames = arrays["arcs"], arrays["frames"]
    for key, arc_count, node_count, frame_shift in header["utterances"]:
        yield key, Lattice(arcs[:arc_count], frames[:node_count], frame_shift)
        arcs, frames = arcs[arc_count:], frames[node_count:]
