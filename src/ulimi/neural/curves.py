"""Training curves: as TensorBoard events while they grow, and as JSON beside the model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tensorboardX import SummaryWriter

from ulimi.store import save_json

Point = tuple[str, int, float]  # the curve, the batches done, the value


class Curves(NamedTuple):
    points: list[Point]
    writer: Any

    def add(self, curve: str, done: int, value: float) -> None:
        self.points.append((curve, done, value))
        if self.writer:
            self.writer.add_scalar(curve, value, done)


@contextmanager
def drawing(name: str, earlier: Sequence[Point], events: Path | None, out: Path) -> Iterator[Curves]:
    """Events of an earlier run give way to `earlier`, the points that its checkpoint has."""
    name, writer = name.replace(" ", "_"), None
    if events:
        for old in (events / name).glob("events.out.tfevents.*"):
            old.unlink()
        writer = SummaryWriter(str(events / name), flush_secs=10)
    curves = Curves([], writer)
    try:
        for point in earlier:
            curves.add(*point)
        yield curves
    finally:
        if writer:
            writer.close()
    save_json(out / f"curves_{name}.json", {"points": curves.points})
