"""A genome's contigs end to end, so that one number places any base."""

from typing import NamedTuple, Self

import numpy as np

from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Bases, N, Positions
from splicezoo.genome.regions import Regions


class JoinedGenome(NamedTuple):
    bases: Bases
    """With an N after each contig."""
    origins: dict[str, int]
    regions: Positions

    @classmethod
    def of(cls, genome: AnnotatedGenome, regions: Regions) -> Self:
        starts = np.cumsum([0, *(length + 1 for length in genome.lengths.values())]).tolist()
        origins = dict(zip(genome.contigs, starts, strict=False))
        spacer = np.array([N], np.uint8)
        bases = np.concatenate([part for contig in genome.contigs.values() for part in (contig, spacer)])
        return cls(
            bases, origins, np.concatenate([regions[name] + at for name, at in origins.items() if name in regions])
        )
