"""Where networks run and in what precision, and their weights as plain arrays."""

import os
from collections.abc import Mapping

import torch
from torch import Tensor

from ulimi.arrays import Array
from ulimi.errors import UlimiError
from ulimi.stages.jobs import usable_cores
from ulimi.stages.launch import launch_setting
from ulimi.store import unprefixed

_MOST_THREADS = 8


def choose_device(name: str) -> torch.device:
    """`best` is a GPU if there is one. Under torchrun, each process takes its own."""
    if name == "best":
        if os.environ.get("SLURM_JOB_GPUS") and not torch.cuda.is_available():
            raise UlimiError(
                "this job has a GPU that torch cannot use; install a CUDA build of torch, or set neural.device"
            )
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{launch_setting('LOCAL_RANK', 0)}"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise UlimiError(f"neural.device: cannot use {name}: {str(error).splitlines()[0]}") from error


def wants_bfloat16(precision: str, device: torch.device) -> bool:
    """`best` takes it where the device has instructions for it; emulated, it is slower than float32."""
    if precision not in ("best", "bfloat16", "float32"):
        raise UlimiError(f"neural.precision must be best, bfloat16 or float32, not {precision}")
    if precision != "best":
        return precision == "bfloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def use_all_cores() -> None:
    """Threads follow the cores and not the jobs, since their number changes sums."""
    torch.set_num_threads(max(1, min(usable_cores() // launch_setting("LOCAL_WORLD_SIZE", 1), _MOST_THREADS)))


def use_one_core() -> None:
    """For a thread that is one of several jobs."""
    torch.set_num_threads(1)


def arrays_of(tensors: Mapping[str, Tensor], prefix: str = "") -> dict[str, Array]:
    return {prefix + name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def tensors_of(arrays: Mapping[str, Array], prefix: str = "") -> dict[str, Tensor]:
    return {name: torch.tensor(each) for name, each in unprefixed(prefix, arrays).items()}
