"""Lists for people to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path


def as_text(cell: str) -> str:
    """A cell that a spreadsheet would take for a formula gets a leading apostrophe."""
    return "'" + cell if cell.startswith(tuple("=+-@\t\r")) else cell


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(as_text, row) for row in rows)
