"""Fitting the decoder's parameters to whole structures on held-out sequence.

The loss is how much the weight of all structures would grow if true segments earned a reward and false ones paid it.
With a huge reward that is the likelihood of the annotation. A moderate one bounds what a single error can cost, so
that a wrong annotation does little harm, and the true structure need not be in the graph at all.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_array, hstack

from splicezoo.decoder.decoding import INTRON_STATES, Decoding
from splicezoo.decoder.events import Events
from splicezoo.decoder.forward_backward import forward_backward
from splicezoo.decoder.graph import Graph, edge_scores
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.decoder.parameters import Parameters
from splicezoo.decoder.scores import scores_of
from splicezoo.decoder.states import STATE_NUMBERS
from splicezoo.genome.bases import Flags, Float64s, Positions
from splicezoo.genome.intervals import are_among, as_intervals
from splicezoo.training.held_out import HeldOut

type Rewards = Callable[[HeldOut, np.ndarray, Positions, Positions], Float64s]
"""For segments by state, start and end."""

_EXON_REWARDS = {"single_exon": 4.0, "first_exon": 3.0, "inner_exon": 1.5, "last_exon": 3.0}
_FALSE_EXON_SHARE = 0.7
_INTRON_REWARD, _FALSE_INTRON_SHARE = 6.0, 0.7
_ROUNDS, _STEPS = 2, 30
_NEGLIGIBLE = 1e-4


def exon_reward(states: np.ndarray, right: Flags) -> Float64s:
    """The ends of genes count most, since most wrong genes are wrong there."""
    rewards = np.zeros(len(STATE_NUMBERS))
    rewards[[STATE_NUMBERS[name] for name in _EXON_REWARDS]] = list(_EXON_REWARDS.values())
    return np.asarray(rewards[states] * np.where(right, 1, -_FALSE_EXON_SHARE))


def exon_rewards(truth: HeldOut, states: np.ndarray, starts: Positions, ends: Positions) -> Float64s:
    exons = np.concatenate([as_intervals([]), *(gene.exons for gene in truth.genes)])
    return exon_reward(states, are_among(starts, ends, exons))


def intron_rewards(truth: HeldOut, states: np.ndarray, starts: Positions, ends: Positions) -> Float64s:
    signs = np.where(truth.are_introns(starts, ends), 1, -_FALSE_INTRON_SHARE)
    return np.asarray(_INTRON_REWARD * np.isin(states, INTRON_STATES) * signs)


class _Problem(NamedTuple):
    graph: Graph
    features: csc_array
    """By edge and parameter. An edge's score is their product with the parameters."""
    rewards: Float64s
    weight: float


def fit_decoder(
    parts: Sequence[tuple[HeldOut, Events]], prior: Parameters, lengths: IntronLengths, rewards: Rewards
) -> Parameters:
    """Start from `prior`, and stay near it unless the data says otherwise."""
    start, (_, spreads, least) = prior.vector(), np.array(prior.priors()).T
    lowest = np.divide(np.minimum(least, start) - start, spreads, out=np.zeros(len(start)), where=spreads > 0)
    steps = np.zeros(len(start))
    # The graph holds what is plausible under the present parameters, so it is built again once they have moved.
    for _ in range(_ROUNDS):
        present = prior.with_vector(start + steps * spreads)
        problems = [_problem(truth, events, present, lengths, rewards) for truth, events in parts]

        def loss(steps: Float64s, problems: list[_Problem] = problems) -> tuple[float, Float64s]:
            total, gradient = steps @ steps / 2, steps.copy()
            for graph, features, reward, weight in problems:
                scores = features @ (start + steps * spreads)
                plain, rewarded = (forward_backward(graph._replace(scores=s)) for s in (scores, scores + reward))
                total += weight * (plain.log_total - rewarded.log_total)
                gradient += weight * spreads * ((plain.edges - rewarded.edges) @ features)
            return float(total), gradient

        bounds = [(low, None) for low in lowest]
        steps = minimize(loss, steps, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": _STEPS}).x
    return prior.with_vector((start + steps * spreads).round(6))


def _problem(truth: HeldOut, events: Events, present: Parameters, lengths: IntronLengths, rewards: Rewards) -> _Problem:
    decoding = Decoding(events, present, lengths)
    graph = decoding.graph
    places = events.positions[graph.events]
    reward = rewards(truth, graph.states, places[graph.sources], places.repeat(np.diff(graph.first_edges)))
    likely = decoding.posterior.edges + forward_backward(graph._replace(scores=graph.scores + reward)).edges
    graph, kept = graph.paths_through(likely > _NEGLIGIBLE)
    units = (scores_of(events, present.with_vector(unit), lengths) for unit in np.eye(len(present.vector())))
    features = hstack([csc_array(edge_scores(graph, events, scores)[:, None]) for scores in units], format="csc")
    return _Problem(graph, features, reward[kept], truth.weight)
