"""One table, as plain text, Markdown, LaTeX and CSV."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ulimi.text.table import markdown_table
from ulimi.text.tsv import as_text

_LATEX = {
    **{each: f"\\{each}" for each in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}


class Table(NamedTuple):
    lines: Sequence[Sequence[str]]  # the first is the header
    labels: int  # columns that are set to the left
    notes: Sequence[str] = ()


def _text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table.lines, strict=True)]
    rows = (
        "  ".join(
            (cell.ljust if at < table.labels else cell.rjust)(widths[at]) for at, cell in enumerate(line)
        ).rstrip()
        for line in table.lines
    )
    return "\n".join([*rows, *[""] * bool(table.notes), *table.notes])


def _markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\|`*\[\]]|<(?![\d ])", r"\\\g<0>", text)

    notes = "".join(f"\n- {escaped(note)}" for note in table.notes)
    return markdown_table([list(map(escaped, line)) for line in table.lines], table.labels) + (notes and f"\n{notes}")


def _latex(table: Table) -> str:
    escapes = str.maketrans(_LATEX)
    header, *rows = (" & ".join(cell.translate(escapes) for cell in line) + r" \\" for line in table.lines)
    columns = "l" * table.labels + "r" * (len(table.lines[0]) - table.labels)
    body = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    caption = [rf"\caption{{{' '.join(table.notes).translate(escapes)}}}"] if table.notes else []
    return "\n".join([r"\begin{table}", r"\centering", *body, *caption, r"\end{table}"])


def _csv(table: Table) -> str:
    """The notes fill a last column, on the first row."""
    file, notes = io.StringIO(), ["notes", " ".join(table.notes), *[""] * len(table.lines)]
    rows = ([*map(as_text, [*line, note][: table.labels]), *line[table.labels :], as_text(note)]
            for line, note in zip(table.lines, notes, strict=False))  # fmt: skip
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue().removesuffix("\n")


FORMATS: dict[str, Callable[[Table], str]] = {"txt": _text, "md": _markdown, "tex": _latex, "csv": _csv}
