"""From a scan's logits to the probabilities of sites and introns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.prediction.events import ENTER, LEAVE, find_events
from splicezoo.prediction.parse import Posterior, parse
from splicezoo.prediction.scan import Scan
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


def decode(scan: Scan, calibration: Calibration) -> Decoded:
    lattice = Lattice(scan, calibration)
    posterior = lattice.parse(calibration)
    at_events = calibration.site_probabilities(lattice.log_odds, posterior.events)
    sites = {}
    for kind, (positions, logits) in scan.candidates.items():
        probabilities = calibration.site_probabilities(calibration.log_odds(kind, logits), np.zeros(1))
        probabilities[lattice.chosen[kind]] = at_events[lattice.slots[kind]]
        sites[kind] = Sites(positions, probabilities)
    _, donors, acceptors, shares = posterior
    probabilities = calibration.intron_probabilities(shares, at_events[donors], at_events[acceptors])
    return Decoded(sites, Introns(lattice.events.positions[donors], lattice.events.positions[acceptors], probabilities))


def ceiling_outside_events(calibration: Calibration) -> float:
    """The highest probability that a candidate below the floor can get."""
    return float(calibration.site_probabilities(np.array([EVENT_LOG_ODDS]), np.zeros(1))[0])
