"""The probabilities of sites and introns. Every command that reports one gets it here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicezoo.compiled import compiled
from splicezoo.decoder.decoding import Decoding
from splicezoo.decoder.events import find_events
from splicezoo.decoder.evidence import MIN_LOG_ODDS, Evidence
from splicezoo.decoder.states import BEGIN, END
from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, SPLICE_KINDS
from splicezoo.zoo.calibration import NEIGHBOURHOODS, Calibration, sigmoid

_UNITS = 2**32
_MAX_EXTRAPOLATION = 16


class RatedSites(NamedTuple):
    positions: Positions
    probabilities: Float64s


class RatedIntrons(NamedTuple):
    donors: Positions
    acceptors: Positions
    probabilities: Float64s


@dataclass(frozen=True)
class Rated:
    sites: dict[int, RatedSites]
    introns: RatedIntrons
    """All the plausible ones, which may overlap, sorted by acceptor."""


def rate(evidence: Evidence, calibration: Calibration) -> Rated:
    decoding = Decoding(find_events(evidence), calibration.site_decoder, calibration.intron_lengths)
    events = decoding.events
    at_events = calibration.site_probabilities(events.log_odds, decoding.site_posteriors, neighbours(decoding))
    sites = {}
    for kind in SPLICE_KINDS:
        (positions, log_odds), own = evidence.sites[kind], events.kinds == kind
        sites[kind] = RatedSites(positions, calibration.lone_site_probabilities(log_odds))
        sites[kind].probabilities[np.searchsorted(positions, events.positions[own])] = at_events[own]
    donors, acceptors, posteriors = decoding.introns()
    probabilities = calibration.intron_probabilities(posteriors, at_events[donors], at_events[acceptors])
    return Rated(sites, RatedIntrons(events.positions[donors], events.positions[acceptors], probabilities))


def lone_ceiling(calibration: Calibration) -> float:
    """The highest probability of a candidate that is too weak to take part in gene structures."""
    return float(calibration.lone_site_probabilities(np.array([MIN_LOG_ODDS]))[0])


def neighbours(decoding: Decoding) -> Float64s:
    """For each of `NEIGHBOURHOODS` and each event, the confident splice sites within that reach on its strand."""
    positions, kinds, log_odds, *_ = decoding.events
    confidence = sigmoid(log_odds) * decoding.site_posteriors * ((kinds == DONOR) | (kinds == ACCEPTOR))
    counts, stretch = np.zeros((len(NEIGHBOURHOODS), len(kinds))), np.cumsum(kinds == BEGIN) - 1
    # Setting the stretches far apart keeps them out of each other's reach.
    spread = positions + stretch * NEIGHBOURHOODS[-1]
    # Whole numbers add up exactly, so a sum does not depend on what came before it in the layout.
    _sum_within(spread, (confidence * _UNITS).astype(np.int64), np.array(NEIGHBOURHOODS), counts)
    # Near a contig's end part of the reach is missing, and is taken to be like the part that is there.
    behind, ahead = positions - positions[kinds == BEGIN][stretch], positions[kinds == END][stretch] - positions
    for row, reach in zip(counts, NEIGHBOURHOODS, strict=True):
        seen = np.minimum(behind, reach) + np.minimum(ahead, reach)
        row *= 2 * reach / _UNITS / np.maximum(seen, 2 * reach / _MAX_EXTRAPOLATION)
    return counts


@compiled
def _sum_within(positions: Positions, values: Positions, reaches: Positions, sums: Float64s) -> None:
    for row in range(len(reaches)):
        first = last = total = 0
        for index in range(len(positions)):
            while last < len(positions) and positions[last] <= positions[index] + reaches[row]:
                total += values[last]
                last += 1
            while positions[first] < positions[index] - reaches[row]:
                total -= values[first]
                first += 1
            sums[row, index] = total - values[index]
