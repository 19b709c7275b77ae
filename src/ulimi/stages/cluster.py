"""What a Slurm cluster has, and what each kind of job asks of it."""

import getpass
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ulimi.errors import UlimiError
from ulimi.stages.digest import digest_of
from ulimi.stages.settings import Settings

Kind = Literal["array", "cpu", "gpu", "driver"]


def _ask(*command: str) -> list[str] | None:
    """The lines that a Slurm command prints. None if the controller does not answer."""
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    return None if done.returncode else done.stdout.splitlines()


class _Node(NamedTuple):
    cores: int
    megabytes: int
    minutes: int  # the longest that a job may take
    has_gpu: bool


def _minutes(limit: str) -> int:
    """From [DAYS-][HOURS:]MINUTES:SECONDS, or `infinite`."""
    parts = reversed(re.findall(r"\d+", limit)[:-1])
    return sum(int(part) * size for part, size in zip(parts, (1, 60, 1440), strict=False)) or sys.maxsize


@cache
def _nodes(partition: str) -> list[_Node]:
    """Those of the partition, or of the default one."""
    if (lines := _ask("sinfo", "--noheader", "--Node", "--format=%P %c %m %l %G")) is None:
        raise UlimiError("--cmd slurm: sinfo gets no answer from the cluster")
    rows = [line.split() for line in lines]
    own = [row for row in rows if (row[0].rstrip("*") in partition.split(",") if partition else row[0].endswith("*"))]
    if not own:
        names = ", ".join(sorted({row[0].rstrip("*") for row in rows}))
        raise UlimiError(
            f"the cluster has no {partition or 'default'} partition; name one of {names} in conf/slurm.yaml"
        )
    return [
        _Node(int(cores), int(size), _minutes(limit), "gpu" in "".join(rest)) for _, cores, size, limit, *rest in own
    ]


@dataclass(frozen=True)
class Cluster:
    """Jobs are named after the work folder, so that any run there can find those of an earlier one."""

    settings: Settings
    work: Path

    def __post_init__(self) -> None:
        if missing := [name for name in ("sbatch", "squeue", "sinfo", "scancel", "srun") if not shutil.which(name)]:
            raise UlimiError(f"--cmd slurm: there is no {missing[0]} on the PATH; run this on a cluster's login node")
        _nodes(self.settings["cpu.partition"])

    @property
    def name(self) -> str:
        return f"ulimi-{digest_of(str(self.work))[:10]}"

    @property
    def logs(self) -> Path:
        return self.work / "log/slurm"

    @property
    def has_gpus(self) -> bool:
        return any(node.has_gpu for node in _nodes(self.settings["gpu.partition"] or self.settings["cpu.partition"]))

    def request(self, kind: Kind, gpus: int = 1) -> dict[str, Any]:
        """submitit's parameters. No job asks for more than a node has, or for what the run that submits it holds."""
        section, settings = "cpu" if kind == "array" else kind, self.settings
        partition = settings[f"{section}.partition"] or settings["cpu.partition"]
        cores, megabytes, minutes, _ = zip(*_nodes(partition), strict=True)
        most = min(max(cores), sum(cores) - ("SLURM_JOB_ID" in os.environ))
        memory = min(max(megabytes), sum(megabytes) - int(os.environ.get("SLURM_MEM_PER_NODE", 0)))
        memory = min(1024 * settings[f"{section}.gigabytes"], memory // (1 + (kind == "driver"))) // (
            1 + (kind == "array")
        )
        options = dict(option.lstrip("-").partition("=")[::2] for option in settings["all.options"])
        return {
            "job_name": self.name + "-run" * (kind == "driver"),
            "partition": partition or None,
            "account": settings["all.account"] or None,
            "cpus_per_task": max(1, min(settings[f"{kind}.cores"], most)) if kind in ("cpu", "gpu") else 1,
            "mem": f"{memory}M",
            "time": min(settings[f"{section}.minutes"], max(minutes)),
            "gres": f"gpu:{gpus}" if kind == "gpu" else None,
            "setup": settings["all.setup"],
            "additional_parameters": {name: value or True for name, value in options.items()},
            "wckey": None,
            "use_srun": False,
            "stderr_to_stdout": True,
        }

    def queued(self) -> dict[str, str] | None:
        """The jobs that are waiting, with the reason, or running. This is by squeue, which needs no accounting."""
        lines = _ask(
            "squeue", "--noheader", "--array", f"--user={getpass.getuser()}", f"--name={self.name}", "--format=%i %r"
        )
        return None if lines is None else dict(line.strip().partition(" ")[::2] for line in lines)

    def cancel(self, wait: bool) -> None:
        _ask("scancel", f"--user={getpass.getuser()}", f"--name={self.name}")
        while wait and self.queued():
            time.sleep(0.5)
