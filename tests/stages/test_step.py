import itertools
from pathlib import Path

import pytest

from ulimi.errors import UlimiError
from ulimi.stages.digest import Digests
from ulimi.stages.jobs import Jobs
from ulimi.stages.output import checkpoint_path
from ulimi.stages.plan import holding
from ulimi.stages.step import Step, Task


def repeat(source, out, settings, jobs):
    for name in ("a", "b"):
        (out / name).write_text(source.read_text() * settings["copy.times"])


def task_for(folder, times=1, run=repeat, other=0):
    settings = {"copy.times": times, "other.key": other}
    return Task("copy", Step(run, ("source",), ("copy",)), (folder / "in",), folder / "out", settings)


def run(task):
    task.run("command", Jobs(), Digests())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").write_text("x")
    run(task_for(tmp_path))
    return tmp_path


def test_only_content_and_declared_settings_make_a_step_stale(folder):
    (folder / "in").write_text("x")
    assert task_for(folder, other=5).why_stale(Digests()) is None
    assert task_for(folder, times=2).why_stale(Digests()) == "copy.times changed"
    (folder / "out/a").unlink()
    assert task_for(folder).why_stale(Digests()) == "a is missing or was changed"
    (folder / "in").write_text("y")
    assert task_for(folder).why_stale(Digests()) == "input source changed"


def test_a_folder_that_is_not_ours_is_left_alone(write, tmp_path):
    write("in", "x")
    thesis = write("out/a", "my thesis")
    with pytest.raises(UlimiError, match="did not write it"):
        run(task_for(tmp_path))
    assert thesis.read_text() == "my thesis"


def test_a_users_additions_and_edits_survive_a_rerun(folder):
    (folder / "out/notes").write_text("mine")
    (folder / "out/a").write_text("edited")
    run(task_for(folder, times=2))
    contents = {path.name[:8]: path.read_text() for path in (folder / "out").iterdir() if path.name != "step.json"}
    assert contents == {"a": "xx", "b": "xx", "notes": "mine", "a.edited": "edited"}


def test_a_checkpoint_is_offered_only_to_the_same_fingerprint(folder):
    found = []

    def fail(source, out, settings, jobs):
        found.append(sorted(path.name for path in out.iterdir()))
        checkpoint_path(out, "a").touch()
        (out / "half").touch()
        raise KeyboardInterrupt

    for times in (2, 2, 3):
        with pytest.raises(KeyboardInterrupt):
            run(task_for(folder, times, fail))
    assert found == [[], ["checkpoint-a.npz"], []]
    assert task_for(folder).why_stale(Digests()) is None


@pytest.mark.parametrize("renames", range(5))
def test_stopping_at_any_rename_leaves_a_folder_that_a_rerun_mends(folder, monkeypatch, renames):
    counter, replace = itertools.count(), Path.replace

    def stop(self, target):
        if next(counter) == renames:
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop)
        with pytest.raises(KeyboardInterrupt):
            run(task_for(folder, times=2))
    assert task_for(folder, times=2).why_stale(Digests())
    run(task_for(folder, times=3))
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["a", "b", "step.json"]
    assert (folder / "out/b").read_text() == "xxx"


def test_two_runs_cannot_share_a_work_folder(tmp_path):
    with holding(tmp_path), pytest.raises(UlimiError, match="another run"), holding(tmp_path):
        pass
