"""Many sequences in one array, so that a fragmented assembly costs no more than a whole one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from splicezoo.genome.bases import Bases, N, Positions


@dataclass(frozen=True)
class Pack:
    """Strands end to end, each padded with N to a multiple of the network's grid."""

    bases: Bases
    starts: Positions
    lengths: Positions
    widths: Positions

    @classmethod
    def of(cls, sequences: Sequence[Bases], grid: int) -> Self:
        lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        widths = (lengths // grid + 1) * grid  # at least one N, so that every junction is inside its own slot
        starts = np.cumsum(widths) - widths
        bases = np.full(widths.sum(), N, np.uint8)
        for start, sequence in zip(starts.tolist(), sequences, strict=True):
            bases[start : start + len(sequence)] = sequence
        return cls(bases, starts, lengths, widths)

    def locate(self, positions: Positions) -> tuple[Positions, Positions]:
        """Which sequence each position is in, and where in it."""
        index = np.searchsorted(self.starts, positions, side="right") - 1
        return index, positions - self.starts[index]
