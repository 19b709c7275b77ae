"""The processes that train one network together. Without torchrun, the team is this process alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from ulimi.stages.launch import is_launched


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if not is_launched():
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        distributed.barrier()
        yield
        distributed.barrier()  # the leader's checkpoints stay until all have read them
    finally:
        distributed.destroy_process_group()


class _Objective(nn.Module):
    """DistributedDataParallel must see the whole forward pass, wherever the loss calls the model."""

    def __init__(self, model: nn.Module, loss: Callable[[int], Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, batch: int) -> Tensor:
        return self.loss(batch)


class Team:
    def __init__(self, model: nn.Module, loss: Callable[[int], Tensor]) -> None:
        self.size, self._rank = 1, 0
        self._loss, self._device, self._parallel = loss, next(model.parameters()).device, None
        if distributed.is_initialized():
            self.size, self._rank = distributed.get_world_size(), distributed.get_rank()
            self._loss = self._parallel = DistributedDataParallel(_Objective(model, loss), find_unused_parameters=True)

    def learn(self, batches: Sequence[int]) -> float:
        """Give every process the gradient of the batches' mean loss, and return that loss."""
        own, total = batches[self._rank :: self.size], torch.zeros((), device=self._device)
        for left, batch in zip(reversed(range(len(own))), own, strict=True):
            with self._parallel.no_sync() if self._parallel and left else nullcontext():
                value = self._loss(batch) / len(own)
                torch.autograd.backward(value)
            total += value.detach()
        return agreed(total, self._device)


def agreed(value: Tensor | float, device: torch.device) -> float:
    """The mean over the processes: one figure for all, so that all take the same decisions."""
    if distributed.is_initialized():
        value = torch.as_tensor(value, dtype=torch.float64, device=device) / distributed.get_world_size()
        distributed.all_reduce(value)
    return float(value)
