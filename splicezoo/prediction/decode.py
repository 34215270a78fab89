"""From a scan's logits to the probabilities of sites and introns."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.prediction.lattice import Lattice
from splicezoo.prediction.scan import Scan
from splicezoo.prediction.segments import SEGMENT, Segment, cut, segments
from splicezoo.zoo.calibration import Calibration


class Sites(NamedTuple):
    positions: Positions
    probabilities: Float64s


class Introns(NamedTuple):
    donors: Positions
    acceptors: Positions
    probabilities: Float64s


@dataclass(frozen=True)
class Decoded:
    sites: dict[int, Sites]
    introns: Introns
    """All the plausible ones, which may overlap, sorted by acceptor."""


def decode(scan: Scan, calibration: Calibration, executor: Executor, size: int = SEGMENT) -> Decoded:
    parts = list(executor.map(partial(_decode_segment, scan, calibration), segments(scan, size)))
    sites = {
        kind: Sites(found.positions, np.concatenate([probabilities[kind] for probabilities, _ in parts]))
        for kind, found in scan.candidates.items()
    }
    return Decoded(sites, Introns(*map(np.concatenate, zip(*(introns for _, introns in parts), strict=True))))


def _decode_segment(whole: Scan, calibration: Calibration, segment: Segment) -> tuple[dict[int, Float64s], Introns]:
    scan = cut(whole, segment.low, segment.high)
    own = [segment.first - segment.low, segment.last - segment.low]
    lattice = Lattice(scan, calibration)
    used, donors, acceptors, shares = lattice.parse(calibration)
    at_events = calibration.site_probabilities(lattice.log_odds, used, lattice.neighbours(used))
    sites = {}
    for kind, (positions, logits) in scan.candidates.items():
        probabilities = calibration.lone_site_probabilities(calibration.log_odds(kind, logits))
        probabilities[lattice.chosen[kind]] = at_events[lattice.slots[kind]]
        sites[kind] = probabilities[slice(*np.searchsorted(positions, own))]
    starts, ends = lattice.events.positions[donors], lattice.events.positions[acceptors]
    probabilities = calibration.intron_probabilities(shares, at_events[donors], at_events[acceptors])
    mine = slice(*np.searchsorted(ends, own))
    return sites, Introns(starts[mine] + segment.low, ends[mine] + segment.low, probabilities[mine])
