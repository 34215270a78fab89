"""Choosing introns that do not overlap."""

import numpy as np

from splicezoo.compiled import compiled
from splicezoo.genome.bases import Flags, Float64s, Positions
from splicezoo.tasks.probabilities import RatedIntrons


def best_consistent_set(introns: RatedIntrons) -> Flags:
    """Mark the set with the greatest sum of squared probabilities that leaves an exon between neighbours.

    Squaring keeps several doubtful introns from displacing one likely intron that spans them.
    """
    ended_before = np.searchsorted(introns.acceptors, introns.donors)
    chosen = np.zeros(len(ended_before), np.bool_)
    _schedule(ended_before, introns.probabilities**2, np.zeros(len(chosen) + 1), chosen)
    return chosen


@compiled
def _schedule(ended_before: Positions, weights: Float64s, best: Float64s, chosen: Flags) -> None:
    for index in range(len(weights)):
        best[index + 1] = best[index]
        if best[ended_before[index]] + weights[index] > best[index]:
            best[index + 1] = best[ended_before[index]] + weights[index]
    count = len(weights)
    while count:
        chosen[count - 1] = best[count] > best[count - 1]
        count = ended_before[count - 1] if chosen[count - 1] else count - 1
