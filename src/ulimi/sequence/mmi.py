"""One pass of MMI over the training data, for any model that is estimated from statistics."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from ulimi.arrays import Array
from ulimi.sequence.criteria import Criteria
from ulimi.sequence.denominator import Cells, Denominators
from ulimi.stages.jobs import Jobs

_NEGLIGIBLE = 1e-3  # of a frame


class Heard(Protocol):
    """One utterance under a model."""

    def cell_scores(self, cells: Cells) -> Array: ...

    def accumulate(self, cells: Cells, weights: Array, statistics: Sequence[Array]) -> object: ...


class Pass(NamedTuple):
    """What the alignment and its competitors share in a frame is cancelled from both."""

    objective: float  # a frame
    numerator: list[Array]
    denominator: list[Array]


def mmi_pass(
    lattices: Denominators,
    hear: Callable[[int], Heard],
    zeros: Callable[[], Sequence[Array]] | None,
    criteria: Criteria,
    boost: float,
    jobs: Jobs,
) -> Pass:
    """`zeros` makes empty statistics. Without it, only the objective is found."""

    def job(path: Path) -> list[Array]:
        totals, sides = np.zeros(2), (zeros(), zeros()) if zeros else ()
        for index, lattice in lattices.load(path):
            heard, cells = hear(index), lattice.cells()
            objective, gradient = criteria.mmi(lattice, cells, heard.cell_scores(cells), boost)
            totals += objective, len(lattice.reference)
            for statistics, weights in zip(sides, (gradient, -gradient), strict=False):
                chosen = np.flatnonzero(weights > _NEGLIGIBLE)
                heard.accumulate(cells.where(chosen), weights[chosen].astype(np.float32), statistics)
        return [totals, *(part for side in sides for part in side)]

    (objective, frames), *parts = jobs.sum(job, lattices.files())
    return Pass(float(objective / frames), parts[: len(parts) // 2], parts[len(parts) // 2 :])
