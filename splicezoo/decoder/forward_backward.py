"""Sums and maxima over all the paths of a graph."""

from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.compiled import compiled
from splicezoo.decoder.graph import Graph
from splicezoo.decoder.states import SINK
from splicezoo.genome.bases import Flags, Float64s, Positions

_NEGLIGIBLE = 1e-12


class Posterior(NamedTuple):
    """The share of all paths, by weight, that pass through each node and each edge."""

    nodes: Float64s
    edges: Float64s
    log_total: float


def forward_backward(graph: Graph) -> Posterior:
    sinks = graph.lanes == SINK
    reached, nodes, edges = np.zeros(len(sinks)), sinks.astype(np.float64), np.zeros(len(graph.sources))
    _forward_backward(graph.first_edges, graph.sources, graph.scores, reached, nodes, edges)
    return Posterior(nodes, edges, float(reached[sinks].sum()))


def best_path(graph: Graph) -> Positions:
    """The edges of the best structure of each stretch, in order. This is Viterbi's algorithm."""
    on_path, used = graph.lanes == SINK, np.zeros(len(graph.sources), np.bool_)
    _viterbi(graph.first_edges, graph.sources, graph.scores, np.zeros(len(on_path)), on_path, used)
    return np.flatnonzero(used)


@compiled
def _forward_backward(
    first_edges: Positions,
    sources: NDArray[np.int32],
    scores: Float64s,
    reached: Float64s,
    nodes: Float64s,
    edges: Float64s,
) -> None:
    """Going forward, each edge gets its share of the weight that reaches its node. Going back, the shares multiply."""
    for node in range(len(nodes)):
        first, last, best, total = first_edges[node], first_edges[node + 1], -np.inf, 0.0
        for edge in range(first, last):
            best = max(best, reached[sources[edge]] + scores[edge])
        for edge in range(first, last):
            edges[edge] = exp(reached[sources[edge]] + scores[edge] - best)
            total += edges[edge]
        for edge in range(first, last):
            edges[edge] /= total
        reached[node] = best + log(total) if total else 0.0
    for node in range(len(nodes) - 1, -1, -1):
        share = nodes[node] if nodes[node] > _NEGLIGIBLE else 0.0
        for edge in range(first_edges[node], first_edges[node + 1]):
            edges[edge] *= share
            nodes[sources[edge]] += edges[edge]


@compiled
def _viterbi(
    first_edges: Positions, sources: NDArray[np.int32], scores: Float64s, reached: Float64s, on_path: Flags, used: Flags
) -> None:
    for node in range(len(reached)):
        for edge in range(first_edges[node], first_edges[node + 1]):
            if edge == first_edges[node] or reached[sources[edge]] + scores[edge] > reached[node]:
                reached[node] = reached[sources[edge]] + scores[edge]
    for node in range(len(reached) - 1, -1, -1):
        for edge in range(first_edges[node], first_edges[node + 1] if on_path[node] else 0):
            if reached[sources[edge]] + scores[edge] == reached[node]:
                used[edge] = on_path[sources[edge]] = True
                break
