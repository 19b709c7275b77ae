"""The best path through an explicit graph."""

import numpy as np

from ulimi.arrays import Array
from ulimi.hmm.graph import StateGraph
from ulimi.hmm.hmm_set import HmmSet
from ulimi.kernels import inplace_kernel, kernel

_LOST, _FULL = -1, -2
_MOST_TOKENS = 1 << 25


def viterbi(graph: StateGraph, scores: Array, beam: float) -> Array | None:
    """The state at each frame, given scores [frames, pdfs] as log likelihoods. None if no path survives the beam."""
    frames, states = len(scores), len(graph.pdf)
    path, capacity = np.empty(frames, np.int64), 32 * frames + 2 * states
    while frames:
        work = np.empty((2, capacity), np.int32), np.empty((2, states)), np.full(states, -1)
        outcome = _search(graph, scores, beam, *work, path)
        if outcome != _FULL or capacity >= _MOST_TOKENS:
            return path if outcome == 0 else None
        capacity = min(4 * capacity, _MOST_TOKENS)
    return None


@inplace_kernel
def _search(graph: StateGraph, scores: Array, beam: float, tokens: Array, costs: Array, latest: Array,
            path: Array) -> int:  # fmt: skip
    """tokens [2, capacity]: a state and the token before. costs [2, states]: this frame's and the last one's.
    latest [states]: each state's newest token."""
    first = size = 0
    for state in range(len(graph.pdf)):
        if graph.initial[state] < np.inf:
            tokens[0, size], tokens[1, size], costs[0, state] = state, -1, graph.initial[state]
            size += 1
    for t in range(len(scores)):
        now, best, end = t & 1, np.inf, size
        for token in range(first, end):
            state = tokens[0, token]
            costs[now, state] -= scores[t, graph.pdf[state]]
            best = min(best, costs[now, state])
        if t == len(scores) - 1:
            break
        if size + len(graph.pdf) > tokens.shape[1]:
            return _FULL
        for token in range(first, end):
            state = tokens[0, token]
            if costs[now, state] > best + beam:
                continue
            for arc in range(graph.offsets[state], graph.offsets[state + 1]):
                target, cost = graph.target[arc], costs[now, state] + graph.cost[arc]
                if latest[target] < end:
                    latest[target], tokens[0, size], costs[1 - now, target] = size, target, np.inf
                    size += 1
                if cost < costs[1 - now, target]:
                    costs[1 - now, target], tokens[1, latest[target]] = cost, token
        first = end
    winner, best = -1, np.inf
    for token in range(first, size):
        cost = costs[(len(scores) - 1) & 1, tokens[0, token]] + graph.final[tokens[0, token]]
        if cost < best:
            winner, best = token, cost
    if winner < 0:
        return _LOST
    for t in range(len(scores) - 1, -1, -1):
        path[t], winner = tokens[0, winner], tokens[1, winner]
    return 0


def state_runs(hmms: HmmSet, scores: Array, hmm: Array, starts: Array, ends: Array) -> Array:
    """Align each of `hmm` with its own frames. A row for each stay in a state: which HMM, pdf, start and end."""
    return _state_runs(hmms.pdfs, hmms.costs, scores, hmm, starts, ends)


@kernel
def _state_runs(pdfs: Array, costs: Array, scores: Array, hmm: Array, starts: Array, ends: Array) -> Array:
    """pdfs [HMMs, S]; costs [HMMs, S, S + 1]; scores [T, pdfs]."""
    states, lengths = pdfs.shape[1], ends - starts
    graph = StateGraph(np.zeros(states, np.int32), np.zeros(states + 1, np.int64), np.zeros(states**2, np.int64),
                       np.zeros(states**2), np.full(states, np.inf), np.zeros(states))  # fmt: skip
    graph.initial[0] = 0
    tokens, work = np.empty((2, states * (lengths.max() + 2)), np.int32), np.empty((2, states))
    latest, path = np.empty(states, np.int64), np.empty(lengths.max(), np.int64)
    runs, size = np.empty((lengths.sum(), 4), np.int32), 0
    for index in range(len(hmm)):
        if lengths[index] == 0:
            continue
        own, arcs = costs[hmm[index]], 0
        for state in range(states):
            for following in range(states):
                if own[state, following] < np.inf:
                    graph.target[arcs], graph.cost[arcs] = following, own[state, following]
                    arcs += 1
            graph.pdf[state], graph.offsets[state + 1] = pdfs[hmm[index], state], arcs
            graph.final[state] = min(own[state, states], 1e6)  # the audio may stop within a phone
            latest[state] = -1
        _search(graph, scores[starts[index] : ends[index]], np.inf, tokens, work, latest, path)
        for t in range(lengths[index]):
            if t == 0 or path[t] != path[t - 1]:
                runs[size, 0], runs[size, 1], runs[size, 2] = index, graph.pdf[path[t]], starts[index] + t
                size += 1
            runs[size - 1, 3] = starts[index] + t + 1
    return runs[:size]
