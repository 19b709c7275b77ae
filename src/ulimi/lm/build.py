"""A recipe's language model: a given ARPA file, or one estimated from the corpus and further text."""

import logging
from dataclasses import asdict
from pathlib import Path

from ulimi.corpus.importing import CORPUS_LM, CORPUS_TEXT
from ulimi.corpus.manifest import FACTS
from ulimi.errors import Unavailable
from ulimi.lm.arpa import read_arpa, write_arpa
from ulimi.lm.automaton import compile_automaton, save_automaton
from ulimi.lm.kneser_ney import estimate
from ulimi.lm.mix import find_weights, mix
from ulimi.lm.perplexity import CONVENTIONS, perplexity, perplexity_rows
from ulimi.lm.prune import prune
from ulimi.lm.sources import Sources, gather_sources, with_variants_merged, within_vocabulary
from ulimi.lm.trie import Trie
from ulimi.stages.jobs import Jobs
from ulimi.stages.settings import Settings
from ulimi.store import load_json, save_json, write_text
from ulimi.text.table import markdown_table

OVERLAP = "overlap.json"
_MOST_COUNTED, _SHORTEST_ORDER = 48_000_000, 4  # tokens times order; the order is not lowered past the second
_MOST_POOLED = 2_000_000  # tokens; past this, a pooled model would only repeat the largest source

log = logging.getLogger(__name__)


def make_lm(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Write the model, its text, and the dev and test sentences in that text (null if the text is unknown)."""
    sources, overlap = gather_sources(data, settings)
    if settings["lm.merge_variants"]:
        sources = with_variants_merged(sources)
    sources.save(out)
    given = given_lm(data, settings)
    text_is_unknown = given or settings["rescore.lm"]
    if text_is_unknown and (held_out := load_json(data / FACTS)["held_out"]):
        log.warning(
            "if the given LM was trained on the held-out %s sentences, scores flatter it", " and ".join(held_out)
        )
    if given:
        models = {"given": Trie(read_arpa(given, settings["data.encoding"]))}
    else:
        models = fit_models(within_vocabulary(sources, settings["lm.vocabulary"]), settings["lm.order"])
    save_models(out, models, sources, settings, jobs)
    save_json(out / OVERLAP, {"sentences": None if text_is_unknown else overlap})


def given_lm(data: Path, settings: Settings) -> Path | None:
    """--lm, or else the corpus's own, unless there is --text to estimate one from."""
    if settings["lm.file"]:
        return Path(settings["lm.file"])
    return data / CORPUS_LM if (data / CORPUS_LM).exists() and not settings["lm.text"] else None


def make_text_lm(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """Of the corpus's own text alone, as it stands."""
    if not (data / CORPUS_TEXT).stat().st_size:
        raise Unavailable("this copy of the corpus lacks the text of that LM")
    sources, overlap = gather_sources(data, {**settings, "lm.text": []}, transcripts=False)
    sources.save(out)
    save_models(out, fit_models(sources, settings["lm.order"]), sources, settings, jobs)
    save_json(out / OVERLAP, {"sentences": overlap})


def make_scorer(data: Path, out: Path, settings: Settings, jobs: Jobs) -> None:
    """The same, with the longer history that CTC systems are decoded with."""
    make_lm(data, out, {**settings, "lm.order": settings["scorer.order"]}, jobs)


def affordable(sources: Sources, order: int, level: int = logging.DEBUG) -> tuple[Sources, int]:
    """A lower order, and then a sample of the sentences, where the whole would not fit a laptop."""
    lower = min(order, max(_SHORTEST_ORDER, _MOST_COUNTED // sources.tokens))
    room, texts = _MOST_COUNTED // lower, dict(sources.texts)
    for done, name in enumerate(sorted(texts, key=lambda name: len(texts[name].stream))):
        texts[name] = texts[name].sample(room // (len(texts) - done))
        room -= len(texts[name].stream)
    kept = Sources(texts, sources.scored)
    if lower < order or kept.tokens < sources.tokens:
        log.log(
            level,
            "to fit in memory, this is a %d-gram of %.0f%% of the text",
            lower,
            100 * kept.tokens / sources.tokens,
        )
    return kept, lower


def fit_models(sources: Sources, order: int, quiet: bool = False) -> dict[str, Trie]:
    """A model of each source, of all pooled, and of their mixture with weights found on dev. The best comes last."""
    several = len(sources.texts) > 1
    models = {name: Trie(estimate(text, order, quiet or several)) for name, text in sources.texts.items()}
    if not several:
        return models
    if sources.tokens <= _MOST_POOLED:
        models["pooled"] = Trie(estimate(sources.pooled(), order, quiet))
    dev = sources.scored["dev"]
    weights = find_weights(list(models.values()), dev)
    log.debug("weights: %s", ", ".join(f"{name} {weight:.3f}" for name, weight in zip(models, weights, strict=True)))
    models["mixed"] = mix([model.model for model in models.values()], weights)
    if (
        "pooled" in models
        and perplexity(models["pooled"], dev).perplexity <= perplexity(models["mixed"], dev).perplexity
    ):
        models["pooled"] = models.pop("pooled")
    return models


def save_models(
    out: Path, models: dict[str, Trie], sources: Sources, settings: Settings, jobs: Jobs, quiet: bool = False
) -> None:
    """Write the perplexities of all, and the last model itself: pruned and as ARPA, unless it was given."""
    *_, (name, model) = models.items()
    if name != "given":
        if settings["lm.prune"] > 0 or model.model.size > settings["lm.most_ngrams"]:
            models["pruned"] = model = prune(model, settings["lm.prune"], settings["lm.most_ngrams"])
        write_arpa(out / "lm.arpa", model.model, jobs)
    figures = {
        (name, split): perplexity(models[name], text) for name in models for split, text in sources.scored.items()
    }
    models.clear()
    rows = [{"model": name, "set": split, **asdict(each)} for (name, split), each in figures.items()]
    save_json(out / "perplexity.json", {"results": rows, "conventions": CONVENTIONS})
    table = f"{markdown_table(perplexity_rows(figures), labels=2)}\n\n{CONVENTIONS} The last model is the one in use."
    write_text(out / "perplexity.md", table + "\n")
    log.info(model.model.summary())
    log.log(logging.DEBUG if quiet else logging.INFO, "\n%s\n", table)
    save_automaton(out, model.vocabulary, compile_automaton(model))
