"""From a scan's logits to the probabilities of sites and introns."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.prediction.events import ENTER, LEAVE, find_events
from splicezoo.prediction.parse import Posterior, parse
from splicezoo.prediction.scan import Scan
from splicezoo.prediction.segments import SEGMENT, Segment, cut, segments
from splicezoo.zoo.calibration import Calibration, Doubles

EVENT_LOG_ODDS = float(np.log(2e-4))
"""Candidates below these odds take no part in gene structures."""


class Sites(NamedTuple):
    positions: Positions
    probabilities: Doubles


class Introns(NamedTuple):
    donors: Positions
    acceptors: Positions
    probabilities: Doubles


@dataclass(frozen=True)
class Decoded:
    sites: dict[int, Sites]
    introns: Introns
    """All the plausible ones, which may overlap, sorted by acceptor."""


class Lattice:
    """The events of a scan, ready to be parsed under calibrations that share their slopes and intercepts."""

    def __init__(self, scan: Scan, calibration: Calibration) -> None:
        self.chosen = {
            kind: np.flatnonzero(found.logits >= logit_floor(calibration, kind))
            for kind, found in scan.candidates.items()
        }
        donors, acceptors = (scan.candidates[kind].positions[self.chosen[kind]] for kind in (DONOR, ACCEPTOR))
        self.events = find_events(scan, donors, acceptors)
        self.slots = {
            kind: np.flatnonzero(self.events.types == event) for kind, event in ((DONOR, LEAVE), (ACCEPTOR, ENTER))
        }
        self.log_odds = np.zeros(len(self.events.types))
        for kind, slots in self.slots.items():
            self.log_odds[slots] = calibration.log_odds(kind, scan.candidates[kind].logits[self.chosen[kind]])

    def parse(self, calibration: Calibration) -> Posterior:
        return parse(self.events, self.log_odds, calibration.parse, calibration.intron_lengths)


def logit_floor(calibration: Calibration, kind: int) -> float:
    return (EVENT_LOG_ODDS - calibration.intercepts[kind - DONOR]) / calibration.slopes[kind - DONOR]


def decode(scan: Scan, calibration: Calibration, executor: Executor, size: int = SEGMENT) -> Decoded:
    parts = list(executor.map(partial(_decode_segment, scan, calibration), segments(scan, size)))
    sites = {
        kind: Sites(found.positions, np.concatenate([probabilities[kind] for probabilities, _ in parts]))
        for kind, found in scan.candidates.items()
    }
    return Decoded(sites, Introns(*map(np.concatenate, zip(*(introns for _, introns in parts), strict=True))))


def _decode_segment(whole: Scan, calibration: Calibration, segment: Segment) -> tuple[dict[int, Doubles], Introns]:
    scan = cut(whole, segment.low, segment.high)
    own = [segment.first - segment.low, segment.last - segment.low]
    lattice = Lattice(scan, calibration)
    used, donors, acceptors, shares = lattice.parse(calibration)
    at_events = calibration.site_probabilities(lattice.log_odds, used)
    sites = {}
    for kind, (positions, logits) in scan.candidates.items():
        probabilities = calibration.site_probabilities(calibration.log_odds(kind, logits), np.zeros(1))
        probabilities[lattice.chosen[kind]] = at_events[lattice.slots[kind]]
        sites[kind] = probabilities[slice(*np.searchsorted(positions, own))]
    starts, ends = lattice.events.positions[donors], lattice.events.positions[acceptors]
    probabilities = calibration.intron_probabilities(shares, at_events[donors], at_events[acceptors])
    mine = slice(*np.searchsorted(ends, own))
    return sites, Introns(starts[mine] + segment.low, ends[mine] + segment.low, probabilities[mine])


def ceiling_outside_events(calibration: Calibration) -> float:
    """The highest probability that a candidate below the floor can get."""
    return float(calibration.site_probabilities(np.array([EVENT_LOG_ODDS]), np.zeros(1))[0])
