"""Cutting a genome into blocks between its genes, and setting some aside."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from splicezoo.datasets.labels import Block
from splicezoo.errors import SpliceZooError
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.intervals import as_intervals, complement, merge
from splicezoo.genome.regions import Regions, all_but

VALIDATION_SHARE = 1 / 8
MAX_VALIDATION_BASES = 6_000_000
_SPLIT_BLOCKS = 160


@dataclass(frozen=True)
class Split:
    training: list[Block]
    validation: list[Block]


def cut_between_genes(genome: AnnotatedGenome, excluded: Regions, count: int) -> list[Block]:
    """Cover all but the excluded regions with about `count` blocks, none of which ends inside a gene."""
    regions = all_but(excluded, genome.lengths)
    size = max(sum(int(np.diff(intervals).sum()) for intervals in regions.values()) // count, 1)
    blocks = []
    for contig, intervals in regions.items():
        genes = merge(as_intervals([(t.exons[0][0], t.exons[-1][1]) for t in genome.transcripts[contig]]))
        gaps = complement(genes, len(genome.contigs[contig]))
        for start, end in intervals.tolist():
            while start < end:
                # The middle of the first gap that reaches far enough, or a point in it if the gap is long.
                ahead = gaps[np.searchsorted(gaps[:, 1], start + size) :][:1].tolist()
                cut = min([end, *(max(start + size, min((a + b) // 2, a + size)) for a, b in ahead)])
                blocks.append(Block(contig, start, cut))
                start = cut
    return blocks


def count_introns(genome: AnnotatedGenome, blocks: list[Block]) -> list[int]:
    starts = {name: sorted(start for start, _, _ in genome.introns(name)) for name in genome.contigs}
    arrays = {name: np.array(found) for name, found in starts.items()}
    return [int(np.diff(np.searchsorted(arrays[contig], [start, end]))[0]) for contig, start, end in blocks]


def split_off_validation(genome: AnnotatedGenome, excluded: Regions) -> Split:
    """Hold out evenly spaced blocks.

    No seed is involved, so a model tuned on a genome that its parent trained on is still validated on
    sequence that neither has seen.
    """
    blocks = cut_between_genes(genome, excluded, _SPLIT_BLOCKS)
    total = sum(end - start for _, start, end in blocks)
    every = max(round(1 / VALIDATION_SHARE), round(total / MAX_VALIDATION_BASES))
    every = min(every, max(len(blocks) // 10, 2))
    held = np.arange(len(blocks)) % every == every // 2
    introns = np.array(count_introns(genome, blocks), np.int64)
    if min(introns[held].sum(), introns[~held].sum()) < 5:
        raise SpliceZooError(
            f"too few introns to train on: {introns[~held].sum()} for training and {introns[held].sum()} "
            "for validation, and each needs at least 5"
        )
    return Split(
        join_adjacent(block for block, out in zip(blocks, held, strict=True) if not out),
        [block for block, out in zip(blocks, held, strict=True) if out],
    )


def join_adjacent(blocks: Iterable[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        if joined and (joined[-1].contig, joined[-1].end) == (block.contig, block.start):
            joined[-1] = joined[-1]._replace(end=block.end)
        else:
            joined.append(block)
    return joined
