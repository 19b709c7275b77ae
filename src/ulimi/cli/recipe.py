"""Reading a recipe: its run.sh, asked to describe itself, names its stages and steps."""

import os
import runpy
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.root import project_root
from ulimi.stages.plan import Plan, Stage
from ulimi.stages.settings import Settings
from ulimi.stages.step import Task


@dataclass
class Recipe:
    folder: Path
    corpus: Path | None = None  # where the recipe carries its own
    stages: list[tuple[list[str], list[list[str]]]] = field(default_factory=list)  # each heading, with its steps
    closing: list[str] = field(default_factory=list)
    usual: list[str] = field(default_factory=list)  # the systems that run unasked; if none is named, all
    baselines: dict[str, str] = field(default_factory=dict)
    choices: list[list[str]] = field(default_factory=list)

    def plan(self, corpus: Path, work: Path, settings: Settings) -> Plan:
        stages = []
        left_out = {work / "-"}
        for (kind, number, name, summary), steps in self.stages:
            tasks = []
            for script, *names in steps:
                step = runpy.run_path(str(project_root() / script))["STEP"]
                *inputs, out = (corpus if path == "CORPUS" else work / path.removeprefix("!") for path in names)
                lacking = {name for name, path in zip(step.inputs, inputs, strict=True) if path in left_out}
                spare = {name for name, path in zip(step.inputs, names, strict=False) if not path.startswith("!")}
                if lacking <= spare & set(step.optional) and step.wanted(settings):
                    present = tuple(None if path in left_out else path for path in inputs)
                    tasks.append(Task(Path(script).stem, step, present, out, settings))
                else:
                    left_out.add(out)
            stages.append(Stage(int(number), name, summary, kind == "system", tasks))
        return Plan(stages, self.usual, self.baselines, self.choices)


def read_recipe(name: str) -> Recipe:
    """`name` is a folder in egs/, or the path of a recipe's folder."""
    egs = project_root() / "egs"
    folder = next((place.resolve() for place in (egs / name, Path(name)) if (place / "conf.yaml").is_file()), None)
    if folder is None:
        known = ", ".join(sorted(path.parent.name for path in egs.glob("*/run.sh")))
        raise UlimiError(f"there is no recipe {name}; the recipes are {known}")
    environment = {**os.environ, "ULIMI_DESCRIBE": "1", "ULIMI_ROOT": str(project_root())}
    described = subprocess.run(["bash", folder / "run.sh"], env=environment, capture_output=True, check=False)
    if described.returncode:
        raise UlimiError(f"{folder / 'run.sh'} failed: {os.fsdecode(described.stderr).strip()}")
    recipe = Recipe(folder)
    for record in filter(None, os.fsdecode(described.stdout).split("\0")):
        kind, *fields = record.split("\x1f")[:-1]
        if kind == "step":
            recipe.stages[-1][1].append(fields)
        elif kind == "corpus":
            recipe.corpus = folder / fields[0]
        elif kind == "closing":
            recipe.closing += fields
        elif kind == "usual":
            recipe.usual += fields
        elif kind == "first_fitting":
            recipe.choices.append(fields)
        elif kind == "gain":
            recipe.baselines[recipe.stages[-1][0][2]] = fields[0]
        else:
            recipe.stages.append(([kind, *fields], []))
    return recipe
