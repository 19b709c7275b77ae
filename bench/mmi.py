#!/usr/bin/env python3
"""Run boosted MMI in Kaldi and then in ulimi, each on its own SAT model, and print the ratios.

INPUTS and OUT are those of a finished run of ladder.py. Kaldi's figures are kept in OUT/kaldi_mmi.json.
Without --kaldi-bin, those are used and only ulimi runs.
"""

import argparse
import json
import tempfile
from pathlib import Path

from kaldi_side import run_kaldi_mmi
from ladder import run_ulimi

from ulimi.text.table import markdown_table

STEPS = {"lattices": ("data/fmllr_train", "exp/mmi/denominators"), "training": ("exp/mmi/iterations",)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", metavar="INPUTS", type=Path)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--kaldi-bin", type=Path, help="a folder with all of Kaldi's and OpenFst's programs")
    parser.add_argument("--nj", type=int, default=2)
    arguments = parser.parse_args()
    inputs, out = arguments.inputs.resolve(), arguments.out.resolve()
    if arguments.kaldi_bin:
        work = max(out.glob("kaldi-*"), key=lambda path: path.stat().st_mtime)
        (out / "kaldi_mmi.json").write_text(
            json.dumps(run_kaldi_mmi(work, arguments.kaldi_bin.resolve(), arguments.nj))
        )
    elif not (out / "kaldi_mmi.json").exists():
        parser.error("the first run needs --kaldi-bin")
    kaldi = json.loads((out / "kaldi_mmi.json").read_text())
    ours = run_ulimi(inputs, Path(tempfile.mkdtemp(dir=out, prefix="ulimi-")), arguments.nj, "--systems=mmi", STEPS)
    rows = [["", "Kaldi", "ulimi", "ratio"]]
    for kinds in (["lattices"], ["training"], list(STEPS)):
        theirs, mine = (sum(side["seconds"][kind] for kind in kinds) for side in (kaldi, ours))
        rows.append([f"{' and '.join(kinds)}, s", f"{theirs:.0f}", f"{mine:.1f}", f"{theirs / mine:.1f}x"])
    rows += [
        [f"{split} WER", f"{wer:.2f}", f"{ours['wer']['mmi'][split]:.2f}", ""] for split, wer in kaldi["wer"].items()
    ]
    print(markdown_table(rows, 1))


if __name__ == "__main__":
    main()
