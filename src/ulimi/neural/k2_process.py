"""Calling the k2 backend in another interpreter, which may have another torch."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from ulimi.errors import UlimiError, Unavailable

BACKEND = Path(__file__).with_name("k2_backend.py")
_CALL = """import k2, runpy, sys, torch
file, function, exchange = sys.argv[1:]
torch.save(runpy.run_path(file)[function](*torch.load(exchange)), exchange)"""


def call(python: str, function: str, *arguments: Any, file: Path = BACKEND) -> Any:
    """Arguments and results are tensors, numbers, text and lists of them. No `python` means this one."""
    with TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange.pt")
        torch.save(arguments, exchange)
        command = [python or sys.executable, "-c", _CALL, str(file), function, str(exchange)]
        done = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, errors="replace", check=False)
        if not done.returncode:
            return torch.load(exchange, weights_only=True)
    reason = (done.stderr.strip().splitlines() or [f"it ended with status {done.returncode}"])[-1]
    if reason.startswith(("ImportError", "ModuleNotFoundError")):
        raise Unavailable(f"k2 cannot be imported ({reason}); install it, or --set k2.python=A_PYTHON_THAT_HAS_IT")
    raise UlimiError(f"k2 failed in {function}: {reason}")
