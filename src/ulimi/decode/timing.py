"""When the words of a lattice's best path were said."""

from ulimi.decode.lattice import NONE, Lattice
from ulimi.decode.tokens import Tokens
from ulimi.hmm.units import SILENCE


def timed_words(lattice: Lattice, tokens: Tokens, lm_weight: float, penalty: float) -> list[tuple[str, float, float]]:
    """Each word with its start and end in seconds. In a lattice with no phones, a word takes in the pause before it."""
    spans: list[tuple[list[int], int, int]] = []
    start = None
    for arc in lattice.best_path(lm_weight, penalty):
        first, last = lattice.frames[[arc["source"], arc["target"]]].tolist()
        if start is None and (arc["phone"] > SILENCE or arc["token"] != NONE):
            start = first
        if start is not None and (token := int(arc["token"])) != NONE:
            if spans and not tokens.spellings[token].startswith(" ") and tokens.spellings[token]:
                earlier, start, _ = spans.pop()
                spans.append(([*earlier, token], start, last))
            elif tokens.spellings[token]:
                spans.append(([token], start, last))
            start = None
    shift = lattice.frame_shift
    return [(word, first * shift, last * shift) for pieces, first, last in spans for word in tokens.spell(pieces)]
