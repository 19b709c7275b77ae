"""Running a recipe's tasks on Slurm, and the recipe itself."""

import os
import runpy
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import submitit

from ulimi.cli.console import log, progress, show_messages
from ulimi.cli.runner import SUBMITTED
from ulimi.cli.step import run_task
from ulimi.neural.needs import REMOTE_GPUS
from ulimi.root import project_root
from ulimi.stages import slurm
from ulimi.stages.cluster import Cluster, Kind
from ulimi.stages.digest import Digests
from ulimi.stages.jobs import Jobs, usable_cores
from ulimi.stages.output import last_checkpoint
from ulimi.stages.step import Task


@dataclass(frozen=True)
class OnCluster:
    cluster: Cluster

    def __post_init__(self) -> None:
        if self.cluster.has_gpus:  # so that torch is installed for them, and systems are chosen for them
            os.environ[REMOTE_GPUS] = "1"

    def session(self) -> AbstractContextManager[None]:
        return slurm.session(self.cluster)

    def run(self, task: Task, log_file: Path, jobs: Jobs, digests: Digests) -> None:
        """A step that holds a node is one job. Any other runs here, with its map jobs as arrays."""
        if task.step.place == "here":
            run_task(
                task,
                log_file,
                Jobs(min(jobs.nj, usable_cores()), progress, array=partial(slurm.run_array, self.cluster, jobs.nj)),
                digests,
            )
            return
        task.step.prepare(task.settings)
        task.fingerprint(digests)  # so that the job need not hash the inputs again
        wants_gpu = task.step.place == "gpu" and task.all_settings["neural.device"] != "cpu"
        kind: Kind = "gpu" if wants_gpu and self.cluster.has_gpus else "cpu"
        gpus = task.all_settings["neural.processes"] if task.step.trains else 1
        work = partial(_run_on_node, task, log_file, digests)
        for line in slurm.run_job(self.cluster, kind, gpus, work, partial(last_checkpoint, task.out)).splitlines():
            if line.startswith("  ") and not line.endswith(" left"):
                print(line, file=sys.stderr)

    def submit(self, arguments: Sequence[str]) -> None:
        """Slurm signals the batch shell before time runs out, so Python takes its place, and is then queued again."""
        request = self.cluster.request("driver")
        request["additional_parameters"] |= {"signal": "B:USR2@120", "requeue": True}
        os.environ[SUBMITTED] = str(time.time())
        python = f"exec {shlex.quote(sys.executable)}"
        (job,) = slurm.submit(self.cluster, request, [_Recipe(list(arguments), os.getcwd())], python)
        log.info("The recipe is Slurm job %s. Its output will be in %s", job.job_id, job.paths.stdout)
        log.info("`scancel --full %s` ends it, and the jobs that it has submitted", job.job_id)


def _run_on_node(task: Task, log_file: Path, digests: Digests, cores: int) -> None:
    show_messages()
    run_task(task, log_file, Jobs(cores, progress), digests)


@dataclass
class _Recipe(submitit.helpers.Checkpointable):  # type: ignore[misc]
    arguments: list[str]
    folder: str

    def __call__(self) -> None:
        os.chdir(self.folder)
        os.environ.pop("ULIMI_INSTALLER", None)
        os.environ["HF_HUB_OFFLINE"] = "1"
        sys.argv = ["run", *self.arguments]
        runpy.run_path(str(project_root() / "utils/run.py"), run_name="__main__")
