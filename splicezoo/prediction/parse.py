"""The forward-backward algorithm over all gene structures of a strand.

A structure walks from event to event, in one of the three reading frames or outside any CDS. An intron is a
jump from a donor to an acceptor that keeps the codon's phase, and a stop codon ends its frame. A model
without tracks has no frames, so only the sites' odds and the introns' lengths count.
"""

from math import exp, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.annotation import MIN_INTRON
from splicezoo.genome.bases import A, Bases, G, Positions, T
from splicezoo.prediction.compiled import compiled
from splicezoo.prediction.events import BEGIN, END, ENTER, LEAVE, START, STOP, Events
from splicezoo.prediction.evidence import state_scores
from splicezoo.zoo.calibration import MAX_INTRON, Doubles, IntronLengths, ParseWeights

OUTSIDE, IN_INTRON = 3, 4
DONOR_TIERS = (-1e9, -4.0, -1.0)
"""An acceptor looks back at a few donors above each of these log odds in turn, which keeps the time linear."""
MIN_POSTERIOR = 1e-3
_BEAM = 25.0
_NEVER = -1e30


class Posterior(NamedTuple):
    """The share of all structures, by weight, that use each event and each intron."""

    events: Doubles
    donors: Positions
    acceptors: Positions
    """As event numbers."""
    introns: Doubles


def parse(events: Events, log_odds: Doubles, weights: ParseWeights, lengths: IntronLengths) -> Posterior:
    """`log_odds` has a value for every event, and zero for those that are no sites."""
    gaps = state_scores(events.evidence, weights)
    count = len(gaps)
    used = np.zeros(count)
    introns = _forward_backward(
        events.bases,
        events.positions,
        events.types,
        log_odds,
        weights.site,
        gaps,
        lengths.scores * weights.length,
        np.array([*[weights.coding_intron] * 3, weights.other_intron]),
        weights.gene if events.has_frames else _NEVER,
        np.empty((3, count, 5)),
        np.empty((count, len(DONOR_TIERS)), np.int64),
        used,
    )
    donors, acceptors, shares = np.array(introns).reshape(-1, 3)[::-1].T
    return Posterior(used, donors.astype(np.int64), acceptors.astype(np.int64), shares)


@compiled
def _add(x: float, y: float) -> float:
    """log(exp(x) + exp(y))"""
    if x < y:
        x, y = y, x
    return x + log1p(exp(y - x)) if x - y < 12 else x


@compiled
def _joins_into_stop(bases: Bases, donor: int, acceptor: int, frame: int) -> bool:
    carried = (donor - frame) % 3
    if carried == 0 or bases[donor - carried] != T:
        return False
    if carried == 2:
        second, third = bases[donor - 1], bases[acceptor]
    else:
        second, third = bases[acceptor], bases[(acceptor + 1) % len(bases)]
    return bool((second == A and third == A) or (second == A and third == G) or (second == G and third == A))


@compiled
def _forward_backward(
    bases: Bases,
    positions: Positions,
    types: NDArray[np.int8],
    log_odds: Doubles,
    site_weight: float,
    gaps: Doubles,
    length_scores: Doubles,
    intron_bias: Doubles,
    gene_bias: float,
    scratch: Doubles,
    last_donor: Positions,
    used: Doubles,
) -> list[float]:
    """Fill in `used`, and return (donor, acceptor, posterior) triples one after another, from the far end.

    `before` and `after` hold the log weight of reaching each state on either side of an event. Going back,
    `mass` holds the posterior of being there just before it. A strand's two ends stand in for sites beyond
    it, so that an intron may be cut by a contig's end.
    """
    before, after, mass = scratch[0], scratch[1], scratch[2]
    count = len(types)
    introns = [0.0][:0]
    for sweep in range(2 * count):
        forward = sweep < count
        event = sweep if forward else 2 * count - 1 - sweep
        kind, position = types[event], positions[event]
        frame = position % 3

        if forward:
            if kind == BEGIN:
                for state in range(5):
                    before[event, state] = gene_bias if state < OUTSIDE else 0.0
            else:
                for state in range(5):
                    before[event, state] = after[event - 1, state] + gaps[event, state]
                for tier in range(len(DONOR_TIERS)):
                    strong = types[event - 1] == LEAVE and log_odds[event - 1] > DONOR_TIERS[tier]
                    opens = strong or types[event - 1] == BEGIN
                    last_donor[event, tier] = event - 1 if opens else last_donor[event - 1, tier]
            for state in range(5):
                after[event, state], mass[event, state] = before[event, state], 0.0
            if kind == START:
                after[event, frame] = _add(before[event, frame], before[event, OUTSIDE] + gene_bias)
            elif kind == STOP:
                after[event, OUTSIDE] = _add(before[event, OUTSIDE], before[event, frame])
                after[event, frame] = _NEVER
        else:
            # What flows on from each state after this event goes back to the same state, in proportion.
            total = _NEVER
            if kind == END:
                for state in range(4):
                    total = _add(total, after[event, state])
            for state in range(4):
                onward = exp(after[event, state] - total) if kind == END else mass[event + 1, state]
                stayed = 0.0 if kind == STOP and state == frame else exp(before[event, state] - after[event, state])
                mass[event, state] += onward * stayed
                used[event] += onward * (1 - stayed)
                if kind in (START, STOP):
                    mass[event, OUTSIDE if kind == START else frame] += onward * (1 - stayed)
                # From here on, `after` is what turns a log weight into a log posterior.
                after[event, state] -= np.log(onward + 1e-300)

        if (kind != ENTER and kind != END) or (not forward and used[event] < 1e-7):
            continue
        best = max(before[event, 0], before[event, 1], before[event, 2], before[event, OUTSIDE])
        donor = event
        few = 24 if log_odds[event] > -2 else 10 if log_odds[event] > -4.5 else 4
        for hop in range(few * len(DONOR_TIERS)):
            donor = last_donor[donor, hop // few]
            length = position - positions[donor]
            along = before[event, IN_INTRON] - before[donor, IN_INTRON]
            if length > MAX_INTRON or along < -_BEAM:
                break
            whole = kind == ENTER and types[donor] == LEAVE
            if length >= MIN_INTRON or not whole:
                jump = along + site_weight * (log_odds[donor] + log_odds[event])
                jump += length_scores[0 if whole else 1, length]
                share = 0.0
                for state in range(4):
                    weight = before[donor, state] + jump + intron_bias[state]
                    if weight < best - _BEAM:
                        continue
                    if whole and state < OUTSIDE and _joins_into_stop(bases, positions[donor], position, state):
                        continue
                    target = OUTSIDE if state == OUTSIDE else (state + length) % 3
                    if forward:
                        after[event, target] = _add(after[event, target], weight)
                    else:
                        part = exp(weight - after[event, target])
                        mass[donor, state] += part
                        share += part
                used[donor] += share
                if whole and share >= MIN_POSTERIOR:
                    introns.append(float(donor))
                    introns.append(float(event))
                    introns.append(share)
            if types[donor] == BEGIN:
                break
    return introns
