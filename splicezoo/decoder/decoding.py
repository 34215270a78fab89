"""What the decoder makes of evidence: the posteriors of sites and introns, and the best genes."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from splicezoo.decoder.events import Events
from splicezoo.decoder.forward_backward import best_path, forward_backward
from splicezoo.decoder.graph import build_graph
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.decoder.parameters import Parameters
from splicezoo.decoder.scores import scores_of
from splicezoo.decoder.states import EXON_LANES, FAR_LANE, GAP_LANE, NONCODING_INTRON_LANE, STATE_NUMBERS
from splicezoo.genome.bases import Bases, Float64s, Positions
from splicezoo.genome.candidates import START, STOP

MIN_POSTERIOR = 1e-3
INTRON_STATES = [STATE_NUMBERS["coding_intron"], STATE_NUMBERS["noncoding_intron"]]


class Structure(NamedTuple):
    """A gene's coding sequence."""

    exons: Positions
    """Rows of (start, end)."""
    phase: int
    has_start: bool
    has_stop: bool
    posterior: float
    """Of exactly this structure."""
    support: float
    """The mean posterior of its exons."""
    intron_posteriors: Float64s

    @property
    def size(self) -> int:
        return int(np.diff(self.exons).sum())

    @property
    def introns(self) -> Positions:
        return self.exons.ravel()[1:-1].reshape(-1, 2)

    def cds(self, bases: Bases) -> Bases:
        """From the first whole codon."""
        return np.concatenate([bases[start:end] for start, end in self.exons.tolist()])[self.phase :]


class Decoding:
    def __init__(self, events: Events, parameters: Parameters, intron_lengths: IntronLengths) -> None:
        self.events = events
        self.graph = build_graph(events, scores_of(events, parameters, intron_lengths))
        self.posterior = forward_backward(self.graph)

    @cached_property
    def site_posteriors(self) -> Float64s:
        """For each event."""
        at_sites = self.graph.lanes < FAR_LANE
        return np.bincount(self.graph.events, self.posterior.nodes * at_sites, len(self.events.kinds)).astype(
            np.float64
        )

    def introns(self) -> tuple[Positions, Positions, Float64s]:
        """The donor's event, the acceptor's event and the posterior of each plausible intron, sorted by acceptor."""
        graph = self.graph
        edges = np.flatnonzero(self.posterior.edges > MIN_POSTERIOR / 100)
        edges = edges[np.isin(graph.states[edges], INTRON_STATES)]
        acceptors = graph.events[graph.targets(edges)].astype(np.int64)
        pairs, which = np.unique(acceptors << 32 | graph.events[graph.sources[edges]], return_inverse=True)
        posteriors = np.bincount(which, self.posterior.edges[edges], len(pairs)).astype(np.float64)
        likely = posteriors >= MIN_POSTERIOR
        return pairs[likely] & 0xFFFFFFFF, pairs[likely] >> 32, posteriors[likely]

    def genes(self) -> Iterator[Structure]:
        """The genes of the best structure of each stretch."""
        graph, (nodes, edges, _), (positions, kinds, *_) = self.graph, self.posterior, self.events
        path = best_path(graph)
        path = path[graph.lanes[graph.sources[path]] < NONCODING_INTRON_LANE]
        sources, targets = graph.sources[path], graph.targets(path)
        spans = positions[graph.events[np.column_stack([sources, targets])]]
        is_exon = (graph.lanes[sources] <= EXON_LANES[-1]) & (spans[:, 0] < spans[:, 1])
        # Going back from a gene's end, each segment has its chance given the one after it.
        chances = edges[path] / np.maximum(nodes[targets], 1e-300)
        ends = np.flatnonzero(graph.lanes[targets] >= GAP_LANE) + 1
        for first, after in pairwise([0, *ends.tolist()]):
            if not len(own := first + np.flatnonzero(is_exon[first:after])):
                continue
            yield Structure(
                spans[own],
                int(graph.lanes[sources[own[0]]] - spans[own[0], 0]) % 3,
                bool(kinds[graph.events[sources[first]]] == START),
                bool(kinds[graph.events[targets[after - 1]]] == STOP),
                min(float(nodes[targets[after - 1]] * chances[first:after].prod()), 1.0),
                float(edges[path[own]].mean()),
                edges[path[own[:-1] + 1]],
            )
