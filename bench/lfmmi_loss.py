#!/usr/bin/env python3
"""Time the LF-MMI loss and its gradient beside k2's, on a batch of a trained model's own scores."""

import argparse
import timeit
from pathlib import Path

import numpy as np
import torch

from ulimi.corpus.features import load_features
from ulimi.hmm.forward_backward import LANES, chain
from ulimi.hmm.model import MODEL, ModelFile
from ulimi.hmm.phone_lm import phone_net
from ulimi.neural.k2_process import BACKEND, call
from ulimi.neural.lfmmi_loss import Denominator, lfmmi
from ulimi.neural.stream import stream_of
from ulimi.neural.tdnnf import SUBSAMPLING, LfMmi

FRAMES, BEAM = 50, 8.0  # of a sequence; what k2 prunes its lattices to, as icefall's MMI recipes let it


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="such as WORK/data/encoder_train")
    parser.add_argument("model", type=Path, help="such as WORK/exp/lfmmi+encoder/model")
    parser.add_argument("--k2-python", default="")
    arguments = parser.parse_args()
    data, model = load_features(arguments.features, "train"), LfMmi.load(ModelFile.read(arguments.model / MODEL))
    stream = stream_of(data, data.aligned_utterances())
    every = stream.pdfs(model.hmms)
    net, initial = phone_net(stream.phones, every)
    denominator = Denominator(
        net._replace(leak=0 * net.leak), initial
    )  # the leak would give k2 half as many arcs again
    places = np.linspace(0, len(stream.frames), LANES, endpoint=False) + np.arange(SUBSAMPLING * FRAMES)[:, None]
    phones, allowed = stream.supervision(places[SUBSAMPLING // 2 :: SUBSAMPLING])
    scores = model.network.output(model.network(torch.from_numpy(stream.read(places)))).detach()
    pdfs = every.T[:, phones]

    def ours() -> float:
        objective, _ = lfmmi(scores.clone().requires_grad_(), pdfs, allowed, denominator)
        torch.autograd.backward(objective)
        return objective.item()

    objective, seconds = ours(), min(timeit.repeat(ours, number=1, repeat=3))
    nets, mask = (
        [tuple(map(torch.tensor, each)) for each in (denominator.net, chain(len(phones)))],
        torch.tensor(allowed),
    )
    graphs = nets[0], torch.tensor(initial), nets[1], mask[0].T.float()
    columns = torch.tensor(pdfs).flatten(0, 1).T[:, None].repeat(1, FRAMES, 1)
    inputs = scores.transpose(0, 1).contiguous(), graphs, columns, mask[1:].repeat(1, 2, 1).permute(2, 0, 1).float()
    k2_seconds, k2_objective = call(arguments.k2_python, "timed", str(BACKEND), *inputs, BEAM,
                                    file=Path(__file__).resolve().with_name("lfmmi_on_k2.py"))  # fmt: skip
    print(f"{LANES} sequences of {FRAMES} frames; a denominator of {len(net.first)} nodes and {len(net.source)} arcs")
    print(f"ulimi {1000 * seconds:.1f} ms, k2 {1000 * k2_seconds:.0f} ms: {k2_seconds / seconds:.0f} times as fast")
    print(f"objective: ulimi {objective:.1f}, k2 {k2_objective:.1f}")


if __name__ == "__main__":
    main()
