"""The one decoder: per-frame scores in, a lattice out."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulimi.arrays import Array, join, records
from ulimi.decode import search
from ulimi.decode.future import with_futures
from ulimi.decode.lattice import ARC, NONE, Lattice
from ulimi.decode.network import WORD
from ulimi.decode.space import MOVE, SearchSpace
from ulimi.decode.trace import LINK, POINT, prune
from ulimi.lm.automaton import advance


@dataclass(frozen=True)
class SearchOptions:
    """Beams are in units of LM cost: acoustic costs are divided by `lm_weight`."""

    beam: float
    max_active: int
    lattice_beam: float
    lm_weight: float
    penalty: float = 0.0  # for each token


class Decoder:
    """Holds the working memory of one search at a time. Threads share a `SearchSpace`, but not a decoder."""

    def __init__(self, space: SearchSpace, options: SearchOptions) -> None:
        self._space, self._options = space, options
        self._states = (0,) * space.pdfs.shape[1]
        capacity = 1 << max(14, (4 * min(options.max_active, 1 << 20)).bit_length())
        self._reserve = 4 * capacity  # links that one frame may need
        self._work = search.Workspace(
            progress=records(
                search.PROGRESS, 1, max_active=options.max_active, beam=options.beam, penalty=options.penalty,
                lattice_beam=options.lattice_beam, scale=1 / options.lm_weight,
            ),
            hypotheses=np.zeros(capacity, search.HYPOTHESIS),
            costs=np.zeros((capacity + 1, len(self._states))),
            origins=np.zeros((capacity + 1, len(self._states)), np.int32),
            buckets=np.full(2 * capacity, -1, np.int32),
            exits=np.zeros(capacity, search.EXIT),
            cache=np.zeros(1 << 17, search.CACHED),
            moves=np.zeros((1 << 20) + 2 * np.diff(space.lists).max(), MOVE),
            stamps=np.zeros(len(space.arcs), np.int64),
            points=np.zeros(3 * self._reserve + 1, POINT),
            links=np.zeros(3 * self._reserve, LINK),
            histogram=np.zeros(256, np.int64),
        )  # fmt: skip
        self._now = self._work.progress[0]

    def decode(self, blocks: Iterable[Array], frame_shift: float) -> Lattice:
        """`blocks` are consecutive log likelihoods [frames, pdfs], in one piece or many."""
        self._start()
        for scores, future in with_futures(blocks, self._space.loop, self._now["scale"]):
            done = 0
            while done < len(scores):
                if self._now["links"] + self._reserve > len(self._work.links):
                    self._make_room()
                done += search.search(
                    self._space, self._work, scores[done:], future[done:], self._states, self._reserve
                )
        return self._finish(frame_shift)

    def _start(self) -> None:
        now, work = self._now, self._work
        work.buckets[work.hypotheses["bucket"][: now["active"]]] = -1
        now["frame"], now["active"], now["links"], now["points"], now["exits"] = 0, 0, 0, 1, 1
        now["limit"], now["width"] = np.inf, now["beam"]
        work.points[0] = 0, NONE, 0, 0, 0
        work.exits[0] = 0, 0, 0, self._space.initial, self._space.lm.start

    def _make_room(self) -> None:
        """Forget what no live hypothesis leads back to, and grow the trace if that frees too little."""
        now, work = self._now, self._work
        points, origins = work.points[: now["points"]], work.origins[: now["active"]]
        points["slack"] = np.inf
        points["slack"][origins[np.isfinite(work.costs[: now["active"]])]] = 0
        now["points"], now["links"] = prune(points, work.links[: now["links"]], now["lattice_beam"])
        origins[:] = points["renamed"][origins]
        if 2 * max(now["links"], now["points"]) + self._reserve > len(work.links):
            size = 2 * len(work.links)
            self._work = work._replace(points=np.resize(work.points, size + 1), links=np.resize(work.links, size))

    def _endings(self) -> tuple[Array, Array, Array]:
        """The exits that end the utterance, with their LM and pronunciation costs."""
        now, work, space = self._now, self._work, self._space
        now["limit"] = np.inf
        search.collect_exits(space, work, self._states)
        exits = work.exits[: now["exits"]]
        exits = exits[np.isfinite(space.final_cost[exits["arcs"]])]
        if len(exits):
            states, inverse = np.unique(exits["state"], return_inverse=True)
            lm = np.array([advance(space.lm, int(state), len(space.tokens) - 1)[1] for state in states])
            return exits, lm[inverse], space.final_cost[exits["arcs"]]
        # The audio stops within a word, or a word's end fell outside the beam: take the best there is.
        best = np.unravel_index(work.costs[: now["active"]].argmin(), work.costs.shape)
        cost, point = work.costs[best], work.origins[best]
        acoustic = (cost - work.points["cost"][point]) / now["scale"]
        return records(search.EXIT, 1, cost=cost, acoustic=acoustic, point=point), np.zeros(1), np.zeros(1)

    def _finish(self, frame_shift: float) -> Lattice:
        now, work, space = self._now, self._work, self._space
        exits, lm, final = self._endings()
        end, cost = now["points"], exits["cost"] + lm + final
        last = records(LINK, len(exits), source=exits["point"], target=end, arc=-1 - np.arange(len(exits)),
                       acoustic=exits["acoustic"], lm=lm, cost=cost)  # fmt: skip
        if now["links"] + len(last) > len(work.links) or end >= len(work.points):
            work = work._replace(
                points=np.resize(work.points, end + 1), links=np.resize(work.links, now["links"] + len(last))
            )
        points, links = work.points[: end + 1], work.links[: now["links"] + len(last)]
        links[now["links"] :] = last
        points["slack"] = np.inf
        points[end] = now["frame"], NONE, cost.min(), 0, 0
        kept_points, kept_links = prune(points, links, now["lattice_beam"])
        points, links = points[:kept_points], links[:kept_links]
        ends, taken = links["arc"] < 0, space.arcs[np.maximum(links["arc"], 0)]
        token = np.where(~ends & (taken["kind"] == WORD), space.tokens[taken["low"]], NONE)
        pronunciation = taken["cost"].copy()
        pronunciation[ends] = final[-1 - links["arc"][ends]]
        return self._lattice(points, links, token, pronunciation, frame_shift)

    def _lattice(self, points: Array, links: Array, token: Array, pronunciation: Array, frame_shift: float) -> Lattice:
        """A link names the token whose last phone comes next. Splitting points by that moves it onto that phone."""
        size = int(token.max()) + 2
        keys, target = np.unique(np.append(0, links["target"].astype(np.int64) * size + token + 1), return_inverse=True)
        point, label = np.divmod(keys, size)
        link, source = join(links["source"], point, len(points))
        node = points["node"][point[source]]
        hmm, phone = (np.where(node == NONE, NONE, self._space.nodes[name][node]) for name in ("hmm", "phone"))
        arcs = records(
            ARC, len(link), source=source, target=target[1:][link], token=label[source] - 1, hmm=hmm, phone=phone,
            acoustic=links["acoustic"][link], lm=links["lm"][link], pronunciation=pronunciation[link],
        )  # fmt: skip
        return Lattice(arcs, points["frame"][point], frame_shift)


class Decoders:
    """A decoder for each thread that calls, so that its cache stays warm from shard to shard."""

    def __init__(self, space: SearchSpace, options: SearchOptions) -> None:
        self._space, self.options, self._local = space, options, threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Decoders, (self._space, self.options)

    def decode(self, blocks: Iterable[Array], frame_shift: float) -> Lattice:
        if not hasattr(self._local, "decoder"):
            self._local.decoder = Decoder(self._space, self.options)
        return self._local.decoder.decode(blocks, frame_shift)
