"""What the heads of a dense network should give."""

from collections.abc import Mapping

import numpy as np

from splicezoo.genome.bases import Floats
from splicezoo.genome.candidates import ACCEPTOR, DONOR, START, STOP
from splicezoo.zoo.dense import Dense, Junctions
from splicezoo.zoo.family import Arrays
from splicezoo.zoo.scoring import exon_bases

_HEAD_WEIGHTS = {DONOR: 1.2, ACCEPTOR: 0.7, START: 0.2, STOP: 0.3}
"""A head's loss is a mean over its candidates, so those with few get less weight: each candidate counts about alike."""


def site_targets(
    dense: Dense, shape: tuple[int, int], junctions: Mapping[int, Junctions], truth: Mapping[int, Floats]
) -> Arrays:
    """`truth` has for each junction whether it is a site, and whether it counts at all."""
    if not dense.per_base:
        return [truth[kind] * np.array([1, _HEAD_WEIGHTS[kind]], np.float32) for kind in dense.kinds]
    allowed = np.ones((*shape, 1 + len(dense.kinds)), np.float32)
    places = {kind: (rows, exon_bases(kind, offsets, shape[1])) for kind, (rows, offsets) in junctions.items()}
    for label in (0, 1):
        for column, kind in enumerate(dense.kinds, 1):
            rows, bases = (values[(truth[kind] == (label, 1)).all(axis=1)] for values in places[kind])
            if label:
                allowed[rows, bases] = 0
            allowed[rows, bases, column] = label
    return [allowed]
