"""On a real Slurm of one node, which the tests start on loopback."""

import os
import re
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, ULIMI, program, ulimi, wers

from ulimi.errors import UlimiError
from ulimi.stages import slurm
from ulimi.stages.cluster import Cluster
from ulimi.stages.settings import load_settings


@pytest.fixture(scope="module", autouse=True)
def _slurm():
    if program("slurmctld") and os.geteuid():
        pytest.skip("only root can start Slurm")
    script = [ROOT / "tests/slurm.sh"]
    with (
        subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as daemons,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("SLURM_CONF", daemons.stdout.readline().strip() or pytest.skip("Slurm does not start here"))
        yield


def queue():
    return subprocess.run(["squeue", "-hr", "-o", "%i %T"], capture_output=True, text=True, check=True).stdout.split()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def cluster_in(work):
    return Cluster(load_settings([], ["all.attempts=2"], "conf/slurm.yaml"), work)


def test_the_demo_has_the_same_results_with_a_trainer_and_an_array_task_killed(finished, tmp_path):
    work, killed, lines = tmp_path / "work folder", set(), []
    command = [*ULIMI, "run", "--work", work, "--cmd", "slurm", "--nj", "2", "--systems", "tri"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        for line in run.stdout:
            lines.append(line)
            step = next(each for each in reversed(lines) if each.startswith("stage")).split()[3]
            if (job := re.match(r"  Slurm job (\d+)(, of)?", line)) and step in {
                "exp/tri/model:",
                "exp/tri/lattices:",
            } - killed:
                name = job[1] + "_1" * bool(job[2])
                wait_for(lambda name=name: any(work.glob(f"log/slurm/{name}_0_log.out")))
                subprocess.run(["scancel", "--full", "--signal=KILL", name], check=True)
                killed.add(step)
    assert run.returncode == 0, "".join(lines)
    assert "".join(lines).count("is submitted again") == 2
    assert wers(work) == {key: row for key, row in wers(finished[0]).items() if key[0] == "tri"}


def test_an_array_task_goes_on_after_its_last_shard_and_one_that_keeps_failing_shows_its_log(tmp_path):
    def job(shard):
        with Path(tmp_path, "calls").open("a") as calls:
            print(shard, file=calls)
        if shard == 3 and Path(tmp_path, "calls").read_text().count("3") == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return shard / (shard != 4)

    results = slurm.run_array(cluster_in(tmp_path), 2, job, range(5))
    assert [next(results) for _ in range(4)] == [0, 1, 2, 3]
    with pytest.raises(UlimiError, match=r"(?s)has failed 2 times.*ZeroDivisionError"):
        next(results)
    assert sorted((tmp_path / "calls").read_text().split()) == list("0123344")


def test_ctrl_c_cancels_the_jobs_and_a_second_run_is_kept_out(tmp_path, write):
    slow = write("slow.yaml", "all:\n  setup: [sleep 300]\n")
    arguments = "run", "--work", tmp_path / "w", "--cmd", "slurm", "--cluster", slow
    with subprocess.Popen(
        [*ULIMI, *arguments],
        stdout=subprocess.DEVNULL,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_for(lambda: "RUNNING" in queue())
        assert "another run is using" in ulimi(*arguments, status=1)
        assert "RUNNING" in queue()
        run.send_signal(signal.SIGINT)
    assert run.returncode == 130
    wait_for(lambda: not queue(), 20)


def test_a_recipe_can_be_submitted_and_left(tmp_path):
    output = ulimi("run", "--work", tmp_path / "w", "--cmd", "slurm", "--submit", "--stop-stage", "lm")
    wait_for(lambda: not queue())
    log = Path(re.search(r"will be in (.*)", output)[1]).read_text()
    assert "Slurm job" in log
    assert "The figures are in" in log


def test_an_unknown_partition_is_named(tmp_path, write):
    wrong = write("wrong.yaml", "cpu:\n  partition: nowhere\n")
    assert "name one of debug" in ulimi("run", "--work", tmp_path / "w", "--cmd", "slurm", "--cluster", wrong, status=1)
