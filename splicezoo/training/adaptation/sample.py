"""The parts of a genome that adaptation reads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from splicezoo.datasets.blocks import total_bases
from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Positions, reverse_complement
from splicezoo.genome.genome import Genome
from splicezoo.genome.intervals import as_intervals
from splicezoo.genome.introns import Intron
from splicezoo.genome.regions import Region, Regions, all_but
from splicezoo.scan.layout import Layout

ROUND_BASES, HELD_OUT_BASES = 8_000_000, 3_000_000
_HELD_OUT_SHARE = 0.2
_BLOCKS, _MIN_BLOCK, _MAX_BLOCK = 40, 20_000, 500_000
_MIN_CONTIG = 1_000


class Sample(NamedTuple):
    blocks: list[Region]
    layout: Layout
    """Both strands of each block."""
    trusted: Positions
    """The given introns that lie in it, as (donor, acceptor) rows."""


class Sampler:
    """Each round reads a fresh draw of bounded size, so the time does not grow with the genome."""

    def __init__(self, genome: Genome, excluded: Regions, junctions: Iterable[Intron], seed: int) -> None:
        self._genome, self._seed = genome, seed
        regions = all_but(excluded, genome.lengths)
        size = np.clip(sum(int(np.diff(spans).sum()) for spans in regions.values()) // _BLOCKS, _MIN_BLOCK, _MAX_BLOCK)
        blocks = [
            Region(contig, first, min(first + int(size), end))
            for contig, spans in regions.items()
            for start, end in spans.tolist()
            for first in range(start, end, size)
        ]
        if not blocks:
            raise SpliceZooError(f"{genome.path}: all of it is excluded")
        blocks = [block for block in blocks if block.end - block.start >= _MIN_CONTIG] or blocks
        spans = defaultdict(list)
        for junction in junctions:
            spans[junction.seqid, junction.strand].append((junction.start, junction.end))
        self._trusted = {key: as_intervals(sorted(some)) for key, some in spans.items()}
        self.held_out = self._draw(blocks, min(HELD_OUT_BASES, _HELD_OUT_SHARE * total_bases(blocks)), 0)
        self._rest = sorted(set(blocks) - set(self.held_out.blocks)) or blocks

    def training(self, round_number: int) -> Sample:
        return self._draw(self._rest, ROUND_BASES, round_number)

    def _draw(self, blocks: Sequence[Region], bases: float, round_number: int) -> Sample:
        order = np.random.default_rng([self._seed, round_number]).permutation(len(blocks))
        count = np.searchsorted(np.cumsum([blocks[index].end - blocks[index].start for index in order]), bases) + 1
        chosen = sorted(blocks[index] for index in order[:count])
        # Each strand of a block is a sequence of its own, so that both are in one layout.
        forward = [self._genome.fetch(*block) for block in chosen]
        layout = Layout.of_sequences([strand for bases in forward for strand in (bases, reverse_complement(bases))])
        trusted = {}
        for number, ((contig, start, end), strand) in enumerate(product(chosen, "+-")):
            spans = self._trusted.get((contig, strand), as_intervals([]))
            spans = spans[slice(*np.searchsorted(spans[:, 0], [start, end]))]
            trusted[number] = np.unique(spans - start if strand == "+" else end - spans[:, ::-1], axis=0)
        return Sample(chosen, layout, layout.place_spans(trusted))
