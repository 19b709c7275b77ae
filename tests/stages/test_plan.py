from pathlib import Path

import pytest

from ulimi.cli.recipe import read_recipe
from ulimi.stages.settings import load_settings

LADDER = ["mono", "tri", "lda_mllt", "sat"]


@pytest.mark.parametrize(
    ("systems", "start", "stop", "scored"),
    [
        ([], None, None, LADDER),
        ([], 60, 75, LADDER[:3]),
        ([], None, 999, [*LADDER, "mmi", "sgmm", "sgmm_mmi", "dnn", "dnn_smbr", "lfmmi", "lfmmi+encoder"]),
        ([], None, 100, [*LADDER, "mmi", "sgmm"]),
        ([], 100, None, [*LADDER, "sgmm"]),
        (["dnn_smbr"], None, None, ["dnn", "dnn_smbr"]),
        (["mmi", "sgmm"], None, 90, ["sat", "mmi"]),
    ],
)
def test_systems_on_request_run_when_named_and_bring_their_baseline(systems, start, stop, scored):
    plan = read_recipe("custom").plan(Path("corpus"), Path("work"), load_settings([], ["lm.file=given"]))
    assert [
        task.out.parent.name for _, task in plan.select(systems, start, stop) if task.out.name == "scores"
    ] == scored
