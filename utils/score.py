#!/usr/bin/env python3
"""Word and character error rates of one text file against another.

Each line is an utterance's id and then its words. Both files may also be .trn, or REF .stm and HYP .ctm.
Case and punctuation count unless you give --clean.
"""

import json
from pathlib import Path

from ulimi.cli.console import new_parser, run_main
from ulimi.cli.text_options import add_text_options, normaliser_from
from ulimi.scoring.files import read_pairs
from ulimi.scoring.metrics import Pair, character_error_rate, respelled, word_error_rate, word_errors
from ulimi.scoring.significance import paired_p_value
from ulimi.text.marks import without_diacritics, without_tone


def main() -> None:
    parser = new_parser(__file__, __doc__)
    parser.add_argument("ref", metavar="REF", type=Path, help="the references")
    parser.add_argument("hyp", metavar="HYP", type=Path, help="the hypotheses")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--no-diacritics", action="store_true", help="ignore all accents and tone marks")
    parser.add_argument("--no-tone", action="store_true", help="ignore tone marks, but not dots below or tildes")
    parser.add_argument("--against", metavar="HYP2", type=Path, help="test whether another system differs")
    add_text_options(parser)
    arguments = parser.parse_args()

    def read(path: Path) -> list[Pair]:
        pairs = read_pairs(arguments.ref, path, normaliser_from(arguments), arguments.encoding)
        if arguments.no_diacritics or arguments.no_tone:
            return respelled(pairs, without_diacritics if arguments.no_diacritics else without_tone)
        return pairs

    pairs, comparison = read(arguments.hyp), {}
    if arguments.against:
        others = read(arguments.against)
        p = paired_p_value(*([word_errors(*pair) for pair in each] for each in (pairs, others)))
        comparison = {"against_wer": word_error_rate(others).percent, "p": p}
    wer, cer = word_error_rate(pairs), character_error_rate(pairs)
    if arguments.json:
        characters = {"cer": cer.percent, "cer_details": cer.details("characters")}
        print(
            json.dumps(
                {"wer": wer.percent, **wer.details("words"), "utterances": len(pairs), **characters, **comparison}
            )
        )
        return
    for name, rate, unit in (("WER", wer, "words"), ("CER", cer, "characters")):
        edits = f"{rate.substitutions} sub, {rate.deletions} del, {rate.insertions} ins"
        interval = "95% interval {:.2f} - {:.2f}".format(*rate.interval)
        print(f"{name} {rate.percent:.2f}  ({rate.errors} / {rate.total} {unit}: {edits}; {interval})")
    if comparison:
        print(f"{arguments.against} has WER {comparison['against_wer']:.2f}; paired test: p = {comparison['p']:.4f}")


if __name__ == "__main__":
    run_main(main)
