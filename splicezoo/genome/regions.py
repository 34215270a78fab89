"""Regions of a genome."""

from collections.abc import Mapping
from typing import NamedTuple

from splicezoo.genome.bases import Positions
from splicezoo.genome.intervals import as_intervals, complement

type Regions = dict[str, Positions]
"""For each contig, sorted and disjoint intervals."""


class Region(NamedTuple):
    contig: str
    start: int
    end: int


def all_but(excluded: Regions, lengths: Mapping[str, int]) -> Regions:
    """The rest of the genome."""
    nothing = as_intervals([])
    rest = {name: complement(excluded.get(name, nothing), length) for name, length in lengths.items()}
    return {name: intervals for name, intervals in rest.items() if len(intervals)}
