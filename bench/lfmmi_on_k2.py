"""The k2 half of lfmmi_loss.py, which runs in k2's own environment."""

from __future__ import annotations

import runpy
import time
from typing import Any

import torch
from torch import Tensor


def timed(backend: str, scores: Tensor, graphs: Any, columns: Tensor, mask: Tensor, beam: float) -> tuple[float, float]:
    """The least seconds of three runs, and the objective. Graphs are built beforehand."""
    k2_backend, (net, initial, chain, starts), times = runpy.run_path(backend), graphs, []
    every = [k2_backend["phone_graph"](net, initial)] * len(starts)
    own = [k2_backend["phone_graph"](chain, each) for each in starts]
    for _ in range(3):
        start, values = time.perf_counter(), scores.clone().requires_grad_()
        said = k2_backend["log_totals"](own, values.gather(2, columns) + mask.log(), beam)
        objective = (said - k2_backend["log_totals"](every, values, beam))[said.isfinite()].sum()
        torch.autograd.backward(objective)
        times.append(time.perf_counter() - start)
    return min(times), float(objective)
