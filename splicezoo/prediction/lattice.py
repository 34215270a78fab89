"""The plausible sites of a scan, as events for the parser."""

from collections.abc import Sequence

import numpy as np

from splicezoo.compiled import compiled
from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.orfs import STOP_CODONS
from splicezoo.prediction.events import BEGIN, END, ENTER, LEAVE, find_events
from splicezoo.prediction.parse import Posterior, parse
from splicezoo.prediction.scan import Scan
from splicezoo.zoo.calibration import NEIGHBOURHOODS, Calibration, sigmoid

EVENT_LOG_ODDS = float(np.log(2e-4))
"""Candidates below these odds take no part in gene structures."""
_UNITS = 2**32
_MAX_EXTRAPOLATION = 16


class Lattice:
    """The events of a scan, ready to be parsed under calibrations that share their slopes and intercepts."""

    def __init__(self, scan: Scan, calibration: Calibration, stops: Sequence[str] = STOP_CODONS) -> None:
        floors = logit_floors(calibration)
        self.chosen = {kind: np.flatnonzero(found.logits >= floors[kind]) for kind, found in scan.candidates.items()}
        donors, acceptors = (scan.candidates[kind].positions[self.chosen[kind]] for kind in (DONOR, ACCEPTOR))
        self.events = find_events(scan, donors, acceptors, stops)
        self.slots = {
            kind: np.flatnonzero(self.events.types == event) for kind, event in ((DONOR, LEAVE), (ACCEPTOR, ENTER))
        }
        self.log_odds = np.zeros(len(self.events.types))
        for kind, slots in self.slots.items():
            self.log_odds[slots] = calibration.log_odds(kind, scan.candidates[kind].logits[self.chosen[kind]])

    def parse(self, calibration: Calibration) -> Posterior:
        return parse(self.events, self.log_odds, calibration.parse, calibration.intron_lengths)

    def neighbours(self, posterior: Float64s) -> Float64s:
        """For each of `NEIGHBOURHOODS` and each event, the confident sites within that reach on its strand."""
        positions, types = self.events.positions, self.events.types
        confidence = sigmoid(self.log_odds) * posterior * ((types == LEAVE) | (types == ENTER))
        counts = np.zeros((len(NEIGHBOURHOODS), len(types)))
        sequence = np.cumsum(types == BEGIN) - 1
        # Setting the sequences far apart keeps them out of each other's reach.
        spread = positions + sequence * NEIGHBOURHOODS[-1]
        # Whole numbers add up exactly, so a sum does not depend on what came before it in the pack.
        _sum_within(spread, (confidence * _UNITS).astype(np.int64), np.array(NEIGHBOURHOODS), counts)
        # Near a contig's end part of the reach is missing, and is taken to be like the part that is there.
        behind, ahead = positions - positions[types == BEGIN][sequence], positions[types == END][sequence] - positions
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


def logit_floors(calibration: Calibration) -> dict[int, float]:
    return {kind: calibration.logit(kind, EVENT_LOG_ODDS) for kind in (DONOR, ACCEPTOR)}


def ceiling_outside_events(calibration: Calibration) -> float:
    """The highest probability that a candidate below the floor can get."""
    return float(calibration.lone_site_probabilities(np.array([EVENT_LOG_ODDS]))[0])
