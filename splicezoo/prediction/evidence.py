"""What a network's tracks say for and against each state of the decoder."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Float64s, Floats
from splicezoo.zoo.calibration import ParseWeights
from splicezoo.zoo.family import FRAME0, INTERGENIC, INTRON, NONCODING_EXON, TRACKS

_GROUPS = [
    [FRAME0],
    [FRAME0 + 1],
    [FRAME0 + 2],
    [INTERGENIC, NONCODING_EXON, INTRON],
    [INTERGENIC, NONCODING_EXON],
    [INTERGENIC, INTRON],
    [INTRON],
]
_MEMBERSHIP = np.array([[track in group for group in _GROUPS] for track in range(len(TRACKS))], np.float32)
_FLOOR = 1e-3
"""No single row can rule a state out."""

EVIDENCE_COLUMNS = len(_GROUPS)
UNITS_PER_NAT = 1000


def track_evidence(tracks: Floats) -> NDArray[np.int16]:
    """The log probability of each group of tracks. As integers, they are small and add up in any order."""
    grouped = tracks.reshape(-1, len(TRACKS)) @ _MEMBERSHIP
    grouped += _FLOOR
    np.log(grouped, out=grouped)
    grouped *= UNITS_PER_NAT
    return grouped.astype(np.int16).reshape(*tracks.shape[:-1], -1)


def state_scores(evidence: NDArray[np.int64], weights: ParseWeights) -> Float64s:
    """Weigh summed evidence into scores for the three frames, for outside the CDS, and for an intron.

    Telling an intron from intergenic sequence has its own weight, as the network's errors there run for
    thousands of bases.
    """
    exon, intron = weights.exon_track, weights.intron_track
    mixing = np.zeros((EVIDENCE_COLUMNS, 5))
    mixing[[0, 1, 2], [0, 1, 2]] = exon
    mixing[3:5, 3] = mixing[5:7, 4] = exon - intron, intron
    scores = evidence @ (mixing / UNITS_PER_NAT)
    scores -= reduce(np.maximum, scores.T)[:, None]  # far quicker than a maximum along a short axis
    return np.asarray(scores)
