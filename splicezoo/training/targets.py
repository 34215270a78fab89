"""What the heads of a dense network should give."""

from collections.abc import Mapping, Sequence

import numpy as np

from splicezoo.genome.bases import Floats
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_LEAD, START, STOP, motif_starts
from splicezoo.training.examples import Example
from splicezoo.zoo.dense import Dense, Junctions
from splicezoo.zoo.family import Arrays
from splicezoo.zoo.scoring import exon_bases

_HEAD_WEIGHTS = {DONOR: 1.2, ACCEPTOR: 0.7, START: 0.2, STOP: 0.3}
"""A head's loss is a mean over its candidates, so those with few get less weight: each candidate counts about alike."""
_ROUND = 256
_BASES_PER_CANDIDATE = {DONOR: 9, ACCEPTOR: 13, START: 48, STOP: 15}
"""Few batches have candidates more often than this."""


def site_targets(
    dense: Dense, shape: tuple[int, int], junctions: Mapping[int, Junctions], truth: Mapping[int, Floats]
) -> Arrays:
    """`truth` has for each junction whether it is a site, and how much it counts."""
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


def candidates_of(examples: Sequence[Example], kind: int) -> tuple[Junctions, Floats]:
    """Every candidate, with its label and whether it counts. Some that do not round the count, to keep shapes few."""
    found = []
    for row, example in enumerate(examples):
        starts = np.flatnonzero(motif_starts(example.bases, kind, stops=example.code.stops) & ~example.is_unsure(kind))
        found.append([np.full(len(starts), row), starts + MOTIF_LEAD[kind], example.is_true(kind)[starts], starts >= 0])
    table = np.concatenate(found, axis=1)
    table = np.pad(table, ((0, 0), (0, _ROUND - table.shape[1] % _ROUND)))
    return Junctions(*table[:2]), table[2:].T.astype(np.float32)


def fill_heads(junctions: dict[int, Junctions], truth: dict[int, Floats], bases: int) -> None:
    """Add candidates that do not count, so that nearly all batches of this many bases have the same shapes."""
    sizes = {kind: bases // _BASES_PER_CANDIDATE[kind] + 1 for kind in truth}
    factor = max(-(-len(truth[kind]) // size) for kind, size in sizes.items())
    for kind, size in sizes.items():
        missing = factor * size - len(truth[kind])
        junctions[kind] = Junctions(*np.pad(junctions[kind], ((0, 0), (0, missing))))
        weight = factor * size / len(truth[kind])  # a head's loss is a mean
        truth[kind] = np.pad(truth[kind] * np.array([1, weight], np.float32), ((0, missing), (0, 0)))
