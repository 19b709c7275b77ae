"""A lexicon and an LM as the text files of an icefall lang folder. Graphs are in OpenFst's text form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ulimi.arrays import row_of_each
from ulimi.lm.automaton import ROOT, Automaton
from ulimi.lm.ngrams import END

Spellings = Mapping[str, Sequence[str]]


def write_lang(out: Path, symbols: Sequence[str], spellings: Spellings, vocabulary: Sequence[str],
               lm: Automaton) -> list[str]:  # fmt: skip
    """Return the words by number, without those that only disambiguate. Symbol 0 is the blank."""
    spellings = {word: spelled for word, spelled in spellings.items() if not re.fullmatch(r"#\d+", word)}
    marked, marks = _disambiguated(spellings)
    tokens = {token: number for number, token in enumerate([*symbols, *(f"#{n}" for n in range(marks + 1))])}
    spoken = ["<eps>", *spellings]
    words = {word: number for number, word in enumerate([*spoken, "#0", "<s>", "</s>"])}
    files: dict[str, Iterable[Iterable[object]]] = {
        "tokens.txt": tokens.items(),
        "words.txt": words.items(),
        "lexicon.txt": ((word, *spelled) for word, spelled in spellings.items()),
        "lexicon_disambig.txt": ((word, *spelled) for word, spelled in marked.items()),
        "L.fst.txt": [*_lexicon_arcs(spellings, tokens, words), (0,)],
        "L_disambig.fst.txt": [(0, 0, tokens["#0"], words["#0"]), *_lexicon_arcs(marked, tokens, words), (0,)],
        "G.fst.txt": _grammar_arcs(lm, [words[word] if word in spellings else 0 for word in vocabulary], words["#0"]),
    }
    for name, rows in files.items():
        with (out / name).open("w", encoding="utf-8") as file:
            file.writelines(" ".join(map(str, row)) + "\n" for row in rows)
    return spoken


def _disambiguated(spellings: Spellings) -> tuple[Spellings, int]:
    """A spelling that is shared, or begins another, ends in #1, #2 and so on. Also returns the highest of those."""
    counts, used = Counter(map(tuple, spellings.values())), Counter[tuple[str, ...]]()
    prefixes, marked = {each[:length] for each in counts for length in range(len(each))}, {}
    for word, spelled in spellings.items():
        if counts[key := tuple(spelled)] > 1 or key in prefixes:
            used[key] += 1
        marked[word] = (*key, f"#{used[key]}") if used[key] else key
    return marked, max(used.values(), default=0)


def _lexicon_arcs(spellings: Spellings, tokens: Mapping[str, int], words: Mapping[str, int]) -> Iterator[Sequence[int]]:
    """Each word is a loop from state 0, and is written on its first arc."""
    states = 1
    for word, spelled in spellings.items():
        path = [0, *range(states, states + len(spelled) - 1), 0]
        states += len(spelled) - 1
        yield from ((*path[n : n + 2], tokens[token], words[word] * (n == 0)) for n, token in enumerate(spelled))


def _grammar_arcs(lm: Automaton, labels: Sequence[int], backoff: int) -> Iterator[Sequence[object]]:
    """The start comes first, as state 0. Tokens with the label 0 are left out."""
    name = np.arange(len(lm.backoff))
    name[[0, lm.start]] = lm.start, 0
    source, label = name[row_of_each(lm.offsets)], np.array(labels)[lm.token]
    leaves, spoken, ends = np.flatnonzero(np.arange(len(name)) != ROOT), label > 0, lm.token == END
    arcs = np.concatenate([
        np.column_stack([source, name[lm.target], label, label])[spoken],
        np.column_stack([name[leaves], name[lm.backoff[leaves]], np.full_like(leaves, backoff), np.zeros_like(leaves)]),
    ])  # fmt: skip
    costs = np.append(lm.cost[spoken], lm.backoff_cost[leaves])
    yield from ((*arcs[index].tolist(), f"{costs[index]:.6f}") for index in np.argsort(arcs[:, 0], kind="stable"))
    yield from ((state, f"{cost:.6f}") for state, cost in zip(source[ends].tolist(), lm.cost[ends], strict=True))
