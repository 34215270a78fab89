"""The forward-backward algorithm over all gene structures of a strand.

A structure walks from event to event, in one of the three reading frames or outside any CDS. An intron is a
jump from a donor to an acceptor that keeps the codon's phase, and a stop codon ends its frame. A model
without tracks has no frames, so only the sites' odds and the introns' lengths count.
"""

from math import exp, log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.compiled import compiled
from splicezoo.genome.bases import Bases, Flags, Float64s, Positions
from splicezoo.genome.orfs import codon_table
from splicezoo.genome.transcripts import MIN_INTRON
from splicezoo.prediction.events import BEGIN, END, ENTER, LEAVE, START, STOP, Events
from splicezoo.prediction.evidence import state_scores
from splicezoo.zoo.calibration import MAX_INTRON, IntronLengths, ParseWeights

OUTSIDE, IN_INTRON = 3, 4
DONOR_TIERS = (-1e9, -4.0, -1.0)
"""An acceptor looks back at a few donors above each of these log odds in turn, which keeps the time linear."""
MIN_POSTERIOR = 1e-3
_BEAM = 25.0
_OUTWEIGHED = 11.0
_NEGLIGIBLE = 1e-9
_NEVER = -1e30


class Posterior(NamedTuple):
    """The share of all structures, by weight, that use each event and each intron."""

    events: Float64s
    donors: Positions
    acceptors: Positions
    """As event numbers."""
    introns: Float64s


def parse(events: Events, log_odds: Float64s, weights: ParseWeights, lengths: IntronLengths) -> Posterior:
    """`log_odds` has a value for every event, and zero for those that nothing speaks for or against."""
    used, _, introns = _sweep(events, log_odds, weights, lengths, False)
    donors, acceptors, shares = np.array(introns).reshape(-1, 3)[::-1].T
    return Posterior(used, donors.astype(np.int64), acceptors.astype(np.int64), shares)


def best_structure(
    events: Events, log_odds: Float64s, weights: ParseWeights, lengths: IntronLengths
) -> tuple[Flags, Positions]:
    """The events that the weightiest structure uses, and its state just before each event."""
    used, mass, _ = _sweep(events, log_odds, weights, lengths, True)
    return used > 0, np.where(mass.any(axis=1), mass.argmax(axis=1), IN_INTRON)


def _sweep(
    events: Events, log_odds: Float64s, weights: ParseWeights, lengths: IntronLengths, best_only: bool
) -> tuple[Float64s, Float64s, list[float]]:
    gaps = state_scores(events.evidence, weights)
    used, mass = np.zeros(len(gaps)), np.zeros((len(gaps), 4))
    introns = _forward_backward(
        events.bases,
        codon_table(events.stops),
        events.positions,
        events.types,
        log_odds,
        weights.site,
        lengths.scores * weights.length,
        np.array([*[weights.coding_intron] * 3, weights.other_intron]),
        weights.gene if events.has_frames else _NEVER,
        best_only,
        gaps,
        np.empty_like(mass),
        mass,
        np.empty((len(gaps), len(DONOR_TIERS)), np.int32),
        used,
    )
    return used, mass, introns


@compiled
def _add(x: float, y: float, best_only: bool) -> float:
    """log(exp(x) + exp(y)), or just the greater."""
    if x < y:
        x, y = y, x
    return x + log1p(exp(y - x)) if x - y < 36 and not best_only else x


@compiled
def _joins_into_stop(bases: Bases, is_stop: Flags, donor: int, acceptor: int, frame: int) -> bool:
    carried = (donor - frame) % 3
    if carried == 0:
        return False
    second = bases[donor - 1] if carried == 2 else bases[acceptor]
    return bool(is_stop[bases[donor - carried], second, bases[(acceptor + 2 - carried) % len(bases)]])


@compiled
def _forward_backward(
    bases: Bases,
    is_stop: Flags,
    positions: Positions,
    types: NDArray[np.int8],
    log_odds: Float64s,
    site_weight: float,
    length_scores: Float64s,
    intron_bias: Float64s,
    gene_bias: float,
    best_only: bool,
    before: Float64s,
    after: Float64s,
    mass: Float64s,
    last_donor: NDArray[np.int32],
    used: Float64s,
) -> list[float]:
    """Fill in `used`, and return (donor, acceptor, posterior) triples one after another, from the far end.

    `before` arrives with each state's score since the previous event. Going forward, it and `after` become the
    log weight of reaching each state on either side of an event. Going back, `mass` becomes the posterior of
    being there just before it. Both sweeps share one loop so that they consider exactly the same introns:
    otherwise mass would leak along the strand. A strand's two ends stand in for sites beyond it, so that an
    intron may be cut by a contig's end. With `best_only`, sums become maxima: this is Viterbi's algorithm.
    """
    count = len(types)
    introns = [0.0][:0]
    for sweep in range(2 * count):
        forward = sweep < count
        event = sweep if forward else 2 * count - 1 - sweep
        kind, position = types[event], positions[event]
        frame = position % 3
        closes_intron = kind in (ENTER, END)

        if forward:
            if kind == BEGIN:
                for state in range(5):
                    before[event, state] = gene_bias if state < OUTSIDE else 0.0
            else:
                before[event, IN_INTRON] += before[event - 1, IN_INTRON]
                for state in range(4):
                    before[event, state] += after[event - 1, state]
                for tier in range(len(DONOR_TIERS)):
                    strong = types[event - 1] == LEAVE and log_odds[event - 1] > DONOR_TIERS[tier]
                    opens = strong or types[event - 1] == BEGIN
                    last_donor[event, tier] = event - 1 if opens else last_donor[event - 1, tier]
            for state in range(4):
                after[event, state] = before[event, state]
            if kind == START:
                after[event, frame] = _add(
                    before[event, frame], before[event, OUTSIDE] + gene_bias + log_odds[event], best_only
                )
            elif kind == STOP:
                after[event, OUTSIDE] = _add(before[event, OUTSIDE], before[event, frame] + log_odds[event], best_only)
                after[event, frame] = _NEVER
        else:
            total = _NEVER
            for state in range(4 if kind == END else 0):
                total = _add(total, after[event, state], best_only)
            for state in range(4):
                onward = exp(after[event, state] - total) if kind == END else mass[event + 1, state]
                if best_only and kind == END:
                    onward, total = (1.0, -_NEVER) if after[event, state] == total else (0.0, total)
                arrived = 0.0  # the part that came into the state at this event
                if onward > _NEGLIGIBLE and after[event, state] > before[event, state]:
                    arrived = onward if best_only else onward * (1 - exp(before[event, state] - after[event, state]))
                if arrived > _NEGLIGIBLE:
                    used[event] += arrived
                    if not closes_intron:
                        mass[event, OUTSIDE if kind == START else frame] += arrived
                    mass[event, state] += onward - arrived
                    after[event, state] -= log(onward)  # now it turns a log weight into a log posterior
                else:
                    mass[event, state] += onward
                    after[event, state] = -_NEVER

        if not closes_intron or (not forward and used[event] == 0):
            continue
        best = max(before[event, 0], before[event, 1], before[event, 2], before[event, OUTSIDE])
        few = 24 if log_odds[event] > -2 else 10 if log_odds[event] > -4.5 else 4
        donor = event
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
                    target = OUTSIDE if state == OUTSIDE else (state + length) % 3
                    weight = before[donor, state] + jump + intron_bias[state]
                    if weight < max(best - _BEAM, before[event, target] - _OUTWEIGHED):
                        continue
                    if (
                        whole
                        and state < OUTSIDE
                        and _joins_into_stop(bases, is_stop, positions[donor], position, state)
                    ):
                        continue
                    if forward:
                        after[event, target] = _add(after[event, target], weight, best_only)
                    elif after[event, target] < -_NEVER and (not best_only or weight == after[event, target]):
                        part = exp(weight - after[event, target])
                        if best_only:
                            after[event, target] = -_NEVER  # of two that tie, the nearer donor wins
                        mass[donor, state] += part
                        share += part
                used[donor] += share
                if whole and share >= MIN_POSTERIOR:
                    for value in (float(donor), float(event), share):
                        introns.append(value)
            if types[donor] == BEGIN:
                break
    return introns
