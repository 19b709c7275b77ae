"""Runs in k2's own environment."""

import runpy

import torch


def descend(backend, function, start, arguments, steps):
    """The loss and gradient at `start`, and the loss after some steps of Adam."""
    k2_backend, values = runpy.run_path(backend), start.clone().requires_grad_()
    optimiser, seen = torch.optim.Adam([values], 0.2), []
    for _ in range(steps):
        optimiser.zero_grad()
        if function == "ctc":
            loss = k2_backend["ctc_loss"](values.log_softmax(2), *arguments)
        else:
            net, initial, chain, starts, columns, mask = arguments
            scores = values.transpose(0, 1)
            heard = (scores.gather(2, columns) + mask.log()).contiguous()
            own = [k2_backend["phone_graph"](chain, each) for each in starts]
            every = [k2_backend["phone_graph"](net, initial)] * len(own)
            loss = (k2_backend["log_totals"](every, scores) - k2_backend["log_totals"](own, heard)).sum()
        loss.backward()
        seen.append((loss.item(), values.grad.clone()))
        optimiser.step()
    return *seen[0], seen[-1][0]
