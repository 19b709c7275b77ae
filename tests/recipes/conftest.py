import os
import subprocess
import sys

import pytest
from helpers import DEMO


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The demo's work folder, and what it printed."""
    work = tmp_path_factory.mktemp("demo") / "work folder"
    environment = {**os.environ, "ULIMI_PYTHON": sys.executable, "LC_ALL": "C"}
    command = ["./run.sh", "--work", work, "--nj", "2"]
    return work, subprocess.run(command, cwd=DEMO, env=environment, capture_output=True, text=True, check=True).stdout
