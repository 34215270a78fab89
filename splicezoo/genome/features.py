"""Predicted sites and introns on the forward strand's coordinates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, INTRON

KIND_NAMES = {DONOR: "donor", ACCEPTOR: "acceptor", INTRON: "intron"}

FEATURE = np.dtype(
    [
        ("contig", np.int32),
        ("start", np.int64),
        ("length", np.int32),
        ("minus", np.bool_),
        ("kind", np.int8),
        ("probability", np.float32),
        ("motifs", np.int8),
        ("alternative", np.bool_),
    ]
)
"""`start` is 0-based. A site spans its dinucleotide, which lies inside the intron.

`motifs` is a place in `MOTIF_PAIRS`.
"""

type FeatureRows = NDArray[Any]


@dataclass(frozen=True)
class Features:
    contigs: list[str]
    """The names that the rows' `contig` numbers stand for."""
    rows: FeatureRows


class FeatureStream(Protocol):
    """A genome's features in its order, as a writer needs them."""

    @property
    def lengths(self) -> Mapping[str, int]: ...

    @property
    def site_rate(self) -> float:
        """The expected share of candidates that are true sites, in what has been read so far."""

    def __iter__(self) -> Iterator[Features]: ...


def site_offsets(rows: FeatureRows) -> Positions:
    """The junction of each site: the dinucleotide's left edge at an intron's left end, else its right edge."""
    return np.asarray(rows["start"] + 2 * ((rows["kind"] == DONOR) == rows["minus"]))
