#!/usr/bin/env python3
"""Time importing and validating a large Common Voice release beside lhotse. Its clips are links to a small one's."""

import argparse
import os
import sys
from itertools import cycle
from pathlib import Path

from measure import ULIMI, measure

LHOTSE = """import sys, time
from lhotse import validate_recordings_and_supervisions
from lhotse.recipes import prepare_commonvoice
start = time.monotonic()
_, corpus, out, jobs = sys.argv
sets = prepare_commonvoice(corpus, out, languages="tw", splits=("train", "dev", "test"), num_jobs=int(jobs))
print(f"lhotse, headers only: {time.monotonic() - start:.1f} s", flush=True)
for each in sets["tw"].values():
    validate_recordings_and_supervisions(each["recordings"], each["supervisions"], read_data=True)
print(f"lhotse, reading the audio: {time.monotonic() - start:.1f} s")"""


def make_release(small: Path, folder: Path, clips: int) -> None:
    header, *rows = (line.split("\t") for line in (small / "train.tsv").read_text("utf-8").splitlines())
    (folder / "clips").mkdir(parents=True)
    source, number = cycle(rows), 0
    for split, share in (("train", 0.8), ("dev", 0.1), ("test", 0.1)):
        lines = [header]
        for row in (dict(zip(header, next(source), strict=True)) for _ in range(round(share * clips))):
            number += 1
            os.symlink((small / "clips" / row["path"]).absolute(), folder / f"clips/clip_{number}.mp3")
            lines.append(list((row | {"path": f"clip_{number}.mp3", "client_id": f"speaker{number // 200}"}).values()))
        (folder / f"{split}.tsv").write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", metavar="LOCALE", type=Path, help="a locale's folder")
    parser.add_argument("out", metavar="OUT", type=Path, help="a new folder")
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--nj", default="2")
    arguments = parser.parse_args()
    out = arguments.out
    make_release(arguments.small, out / "cv/tw", arguments.clips)
    ours = [*ULIMI, "run", "commonvoice", "--corpus", out / "cv", "--work", out / "work", "--stop-stage", "validate"]
    print("ulimi:", measure([*ours, "--nj", arguments.nj], out / "ulimi.log"), flush=True)
    print(
        "lhotse:", measure([sys.executable, "-c", LHOTSE, out / "cv", out / "lhotse", arguments.nj], out / "lhotse.log")
    )
    print(
        *(line for line in (out / "lhotse.log").read_text("utf-8").splitlines() if line.startswith("lhotse, ")),
        sep="\n",
    )


if __name__ == "__main__":
    main()
