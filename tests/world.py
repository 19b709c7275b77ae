"""A tiny lexicon, LM and set of HMMs, with the cost of any sentence found by force."""

import itertools
import math
from dataclasses import replace

import numpy as np
from helpers import kneser_ney, ngram_table, random_tree, sentence_cost, utterances

from ulimi.decode.decoder import Decoder, SearchOptions
from ulimi.decode.network import build_network
from ulimi.decode.space import build_space
from ulimi.hmm.graph import expand, transcript_graph
from ulimi.hmm.hmm_set import build_hmm_set
from ulimi.hmm.model import Tying
from ulimi.hmm.topology import CTC, THREE_STATE
from ulimi.hmm.tree import context_free_tree
from ulimi.hmm.units import Entry
from ulimi.hmm.viterbi import viterbi
from ulimi.lm.automaton import compile_automaton
from ulimi.lm.trie import Trie
from ulimi.sequence.denominator import Denominators, denominator_of, save_denominators

WIDE = SearchOptions(beam=1000, max_active=4000, lattice_beam=6, lm_weight=2, penalty=0.3)
# Homophones, a second pronunciation, a one-unit word, and words that are prefixes of others.
SPOKEN = {"a": [(2,)], "b": [(2, 3), (4, 3)], "c": [(2, 3)], "d": [(2, 3, 4, 4)], "e": [(2, 3, 3), (3, 4, 2)]}
PIECES = {"a": (True, False), "b": (False, True), "c": (True, True), "d": (False, False), "e": (True, True)}


class World:
    def __init__(self, seed, topology=THREE_STATE, order=3, subwords=False):
        self.random = random = np.random.default_rng(seed)
        text = [random.choice(list(SPOKEN), random.integers(1, 5)).tolist() for _ in range(8)]
        model = kneser_ney([*text, list(SPOKEN)], order)
        self.words, self.table = model.vocabulary, ngram_table(model)
        if topology is CTC:
            self.hmms = build_hmm_set(CTC, context_free_tree(np.column_stack([range(5), [0] * 5])))
        else:
            tree = random_tree(5, topology.states, 60, seed)
            self.unit_of_pdf = Tying([], tree).unit_of_pdf
            self.hmms = build_hmm_set(topology, tree).with_loops(random.uniform(0.2, 0.8, tree.pdfs))
        self.entries = {
            word: [
                Entry(self.words.index(word), units, 0.4 * n, *(PIECES[word] if subwords else ()))
                for n, units in enumerate(ways)
            ]
            for word, ways in SPOKEN.items()
        }
        network = build_network([entry for ways in self.entries.values() for entry in ways], self.hmms)
        self.space = build_space(network, self.hmms, compile_automaton(Trie(model)))

    def scores(self, frames):
        return 4 * self.random.normal(size=(frames, self.hmms.pdfs.max() + 1)).astype("f4")

    def cost(self, words, scores, weight=WIDE.lm_weight):
        """Of the best way to say `words`; infinite if there is none."""
        ways = [self.entries[word] for word in words]
        ends, starts = [True, *(way[0].ends_word for way in ways)], [*(way[0].starts_word for way in ways), True]
        phones = transcript_graph(ways)
        graph = expand(phones, self.hmms.find(*phones.context.T), self.hmms, weight)
        if ends != starts or (path := viterbi(graph, scores, np.inf)) is None:
            return np.inf
        total = graph.initial[path[0]] + graph.final[path[-1]] - scores[range(len(path)), graph.pdf[path]].sum()
        for source, target in itertools.pairwise(path):
            arcs = slice(graph.offsets[source], graph.offsets[source + 1])
            total += graph.cost[arcs][graph.target[arcs] == target].min()
        return total / weight + sentence_cost(self.table, words) + WIDE.penalty * len(words) + math.log(2) * sum(ends)

    def enumerate(self, scores, weight=WIDE.lm_weight):
        sequences = (words for length in range(5) for words in itertools.product(SPOKEN, repeat=length))
        return min(self.cost(words, scores, weight) for words in sequences)


def path_cost(path, weight=WIDE.lm_weight):
    return (path["acoustic"] / weight + path["lm"] + path["pronunciation"] + WIDE.penalty * (path["token"] >= 0)).sum()


def tiny_denominator(seed, frames=16, beam=5):
    """A world, scores, their lattice, and that as sequence training takes it. The reference is the word "b"."""
    world = World(seed)
    scores = world.scores(frames) / 4
    lattice = Decoder(world.space, replace(WIDE, lattice_beam=beam)).decode([scores], 0.01)
    phones = transcript_graph([world.entries["b"]])
    graph = expand(phones, world.hmms.find(*phones.context.T), world.hmms)
    reference = graph.pdf[viterbi(graph, scores, np.inf)]
    return world, scores, lattice, denominator_of(lattice, world.hmms, scores, reference, 1 / WIDE.lm_weight)


def stored_denominator(folder, frames):
    """A world, and a folder with one lattice in it."""
    world, _, _, denominator = tiny_denominator(1, frames)
    save_denominators(folder, 0, {0: denominator}, utterances(frames), world.hmms)
    return world, Denominators(folder, utterances(frames), world.hmms)
