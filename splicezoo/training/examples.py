"""A training stretch with a label on every base, so that it can be cut and joined at will."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from splicezoo.datasets.labels import Labelled, Labels
from splicezoo.genome.bases import Bases, Flags
from splicezoo.genome.candidates import MOTIF_LEAD, SITE_KINDS
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.tracks import ANY_FRAME, FRAME_SHIFT

_TRUE_BIT = {kind: 1 << number for number, kind in enumerate(SITE_KINDS.values())}
_UNSURE_SHIFT = len(SITE_KINDS)
_LABELS = np.arange(256)
_SWAPPED = np.array(
    [
        _LABELS & ~ANY_FRAME | sum((_LABELS >> FRAME_SHIFT + k & 1) << FRAME_SHIFT + (place - k) % 3 for k in range(3))
        for place in range(3)
    ],
    np.uint8,
)


class Example(NamedTuple):
    bases: Bases
    labels: Labels
    """Here the bit of `frameK` means that the base is at place K in its codon, which no cut can change."""
    marks: NDArray[np.uint8]
    """On the first base of each site's motif: a bit for each kind if it is true, and another if it is unsure."""
    code: GeneticCode

    @classmethod
    def of(cls, stretch: Labelled) -> Self:
        marks = np.zeros(len(stretch.bases), np.uint8)
        for sites, shift in ((stretch.sites, 0), (stretch.unsure, _UNSURE_SHIFT)):
            for kind, offsets in sites.items():
                starts = offsets - MOTIF_LEAD[kind]
                marks[starts[(starts >= 0) & (starts < len(marks))]] |= _TRUE_BIT[kind] << shift
        return cls(stretch.bases, _swap_frames_and_places(stretch.labels()), marks, stretch.code)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        bases, labels, marks, codes = zip(*parts, strict=True)
        return cls(np.concatenate(bases), np.concatenate(labels), np.concatenate(marks), codes[0])

    def part(self, kept: Flags | slice) -> Example:
        return Example(self.bases[kept], self.labels[kept], self.marks[kept], self.code)

    def is_true(self, kind: int) -> Flags:
        return np.asarray(self.marks & _TRUE_BIT[kind] > 0)

    def is_unsure(self, kind: int) -> Flags:
        return np.asarray(self.marks & (_TRUE_BIT[kind] << _UNSURE_SHIFT) > 0)

    def frame_labels(self) -> Labels:
        """The labels with frames that count from the first base, as a network's tracks do."""
        return _swap_frames_and_places(self.labels)


def _swap_frames_and_places(labels: Labels) -> Labels:
    """At position p, frame f is codon place (p - f) mod 3, and the same formula leads back."""
    swapped = np.empty_like(labels)
    for place, table in enumerate(_SWAPPED):
        swapped[place::3] = table.take(labels[place::3])
    return swapped
