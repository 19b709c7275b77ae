import os

import pytest
from hypothesis import settings

os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # as ulimi sets it before it imports torch
pytest.register_assert_rewrite("helpers")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


def pytest_configure(config):
    """Each worker keeps to its own cores, as torch's threads crawl when they must share."""
    if hasattr(config, "workerinput") and hasattr(os, "sched_setaffinity"):
        cores, count = sorted(os.sched_getaffinity(0)), config.workerinput["workercount"]
        os.sched_setaffinity(0, cores[int(config.workerinput["workerid"][2:]) % count :: count] or cores)
