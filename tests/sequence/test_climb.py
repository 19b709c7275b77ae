from typing import NamedTuple

import numpy as np
import pytest
from helpers import interrupted_after

from ulimi.hmm.model import ModelFile
from ulimi.sequence.climb import Foothold, climb, iteration_files
from ulimi.stages.jobs import Jobs
from ulimi.store import load_json, save_arrays


class Point(NamedTuple):
    x: float

    def save(self, path):
        save_arrays(path, {}, {"x": np.array(self.x)})


def overshoot(file, iteration, is_last):
    x = float(file.arrays["x"])
    return Foothold(-(x**2), lambda size: Point(x - 3 * size * x))


def points(folder):
    return [float(ModelFile.read(path).arrays["x"]) for path in iteration_files(folder)]


def test_a_step_that_overshoots_is_shortened_and_an_interrupted_run_goes_on(tmp_path):
    Point(1).save(tmp_path / "start.npz")
    with pytest.raises(KeyboardInterrupt):
        climb(tmp_path / "start.npz", overshoot, 3, tmp_path, Jobs(1, interrupted_after(2)))
    climb(tmp_path / "start.npz", overshoot, 3, tmp_path, Jobs(1, interrupted_after(1)))
    assert points(tmp_path) == pytest.approx([0.1, 0.01, 0.001])
    assert load_json(tmp_path / "objectives.json")["objectives"] == pytest.approx([-1, -1e-2, -1e-4, -1e-6])


def test_with_nothing_to_learn_the_model_stays(tmp_path, caplog):
    Point(0).save(tmp_path / "start.npz")
    climb(tmp_path / "start.npz", overshoot, 3, tmp_path, Jobs())
    assert points(tmp_path) == [0]
    assert "nothing to learn" in caplog.text
