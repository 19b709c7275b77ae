#!/usr/bin/env python3
"""Kill the demo at random moments, and fill its disk, and see that a rerun still gives the same results.json."""

import argparse
import random
import subprocess
import time
from pathlib import Path

from measure import ULIMI


def run(work: Path, seconds: float | None = None) -> str:
    """How it ended. `seconds` count from its first step that is not current."""
    with subprocess.Popen(
        [*ULIMI, "run", "--work", work], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        last = next((line for line in process.stdout or () if not line.endswith("current\n")), "")
        try:
            last += process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return "killed"
    return last.splitlines()[-1] if process.returncode else "finished"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path, help="a new folder")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument(
        "--small-disk", type=Path, metavar="DIR", help="on a file system of about 60 MB, such as a tmpfs"
    )
    arguments = parser.parse_args()
    chance, kills, rounds = random.Random(0), 0, 0
    start = time.monotonic()
    run(arguments.out / "unbroken")
    longest = (time.monotonic() - start) / 3  # more than any one step takes
    wanted = (arguments.out / "unbroken/results.json").read_bytes()

    def report(what: str, work: Path) -> None:
        is_same = run(work) == "finished" and (work / "results.json").read_bytes() == wanted
        print(f"{what}: {'the same' if is_same else 'DIFFERENT'} results")

    while kills < arguments.kills:
        work, rounds = arguments.out / f"killed{rounds}", rounds + 1
        while kills < arguments.kills and (ending := run(work, chance.uniform(0, longest))) == "killed":
            kills += 1
        report(f"after {kills} kills in all (last run: {ending})", work)
    if arguments.small_disk:
        work, ballast = arguments.small_disk / "work", arguments.small_disk / "ballast"
        for free in (0.05, 0.5, 3, 10, 25):
            subprocess.run(["dd", "if=/dev/zero", f"of={ballast}", "bs=1M"], capture_output=True, check=False)
            with ballast.open("r+b") as file:
                file.truncate(max(0, ballast.stat().st_size - int(free * 1e6)))
            print(f"with {free} MB free: {run(work)}")
        ballast.unlink()
        report("with room again", work)


if __name__ == "__main__":
    main()
