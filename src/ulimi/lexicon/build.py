"""A recipe's pronouncer and lexicons: from a given dictionary, a seed, a language pack's rules, or plain letters."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ulimi.corpus.importing import CORPUS_LEXICON, CORPUS_LM
from ulimi.corpus.manifest import read_split
from ulimi.errors import UlimiError
from ulimi.lexicon.dictionary import Lexicon, read_lexicon, write_lexicon
from ulimi.lexicon.language import Language, load_language
from ulimi.lexicon.pronouncer import Pronouncer, load_pronouncer, save_pronouncer, unpronounced
from ulimi.lexicon.seed import extend_seed
from ulimi.lm.arpa import read_arpa
from ulimi.lm.automaton import load_automaton
from ulimi.lm.ngrams import is_special
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.text.normalise import Normaliser
from ulimi.text.tsv import write_tsv

LEXICON = "lexiconp.txt"

log = logging.getLogger(__name__)


def _language(settings: Settings) -> Language:
    return load_language(settings["lexicon.lang"], settings["lexicon.switches"])


def _dictionary(data: Path, settings: Settings) -> Lexicon:
    """The given lexicon, or else the seed, or else the corpus's own, or else an empty one."""
    if settings["lexicon.file"] and settings["lexicon.seed"]:
        raise UlimiError("a dictionary given with --lexicon is never extended; give it or --seed-lexicon, not both")
    if name := settings["lexicon.file"] or settings["lexicon.seed"]:
        return read_lexicon(Path(name), settings["data.encoding"])
    return read_lexicon(data / CORPUS_LEXICON) if (data / CORPUS_LEXICON).exists() else {}


def corpus_normaliser(data: Path, settings: Settings) -> Normaliser:
    """The language's normaliser, following the spelling of a given lexicon, a given LM and a seed, in that order."""
    vocabularies: list[Iterable[str]] = [_dictionary(data, settings)]
    if settings["lm.file"] or (data / CORPUS_LM).exists():
        words = read_arpa(Path(settings["lm.file"] or data / CORPUS_LM), settings["data.encoding"], up_to=1).vocabulary
        vocabularies.insert(1 if settings["lexicon.file"] else 0, words)
    return _language(settings).normaliser.with_vocabulary(*vocabularies)


def make_pronouncer(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    language, dictionary = _language(settings), _dictionary(data, settings)
    if settings["lexicon.file"]:
        pronouncer = Pronouncer(language, dictionary, guesses=False)
    elif dictionary:
        pronouncer = extend_seed(dictionary, language, out, settings["g2p.order"], settings["g2p.nbest"], jobs)
    else:
        pronouncer = Pronouncer(language)
    save_pronouncer(out, pronouncer)


def make_training_lexicon(data: Path, pronouncer: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Only the training words, so that more LM text does not outdate the acoustic models."""
    words = {word for utterance in read_split(data, "train") for word in utterance.words}
    _write(words, pronouncer, out, jobs, "words of the training transcripts", "are trained as noise")


def make_decoding_lexicon(pronouncer: Path, lm: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    _write(load_automaton(lm)[0], pronouncer, out, jobs, "words of the LM", "cannot be recognised")


def _write(words: Iterable[str], pronouncer: Path, out: Path, jobs: Jobs, what: str, fate: str) -> None:
    words = sorted(word for word in words if not is_special(word))
    lexicon = load_pronouncer(pronouncer).lexicon(words, jobs)
    missing, examples = unpronounced(words, lexicon)
    if not lexicon:
        raise UlimiError(f"none of the {what} has a pronunciation ({examples}); check --lexicon and --lang")
    if missing:
        log.warning("%d %s have no pronunciation and %s: %s (all in missing.tsv)", len(missing), what, fate, examples)
    units_used = {unit for pronunciations in lexicon.values() for units in pronunciations for unit in units}
    log.info("%d %s, in %d units", len(lexicon), what, len(units_used))
    write_lexicon(out / LEXICON, lexicon)
    write_tsv(out / "missing.tsv", ("word",), ((word,) for word in missing))
