"""Cutting a genome into blocks between its genes, and setting some aside."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Positions
from splicezoo.genome.intervals import as_intervals, complement, merge
from splicezoo.genome.regions import Region, Regions, all_but

VALIDATION_SHARE = 1 / 8
MAX_VALIDATION_BASES = 6_000_000
_SPLIT_BLOCKS = 160
_MAX_BLOCK = 400_000
_MIN_INTRONS = 5


@dataclass(frozen=True)
class Split:
    training: list[Region]
    validation: list[Region]


def cut_between_genes(genome: AnnotatedGenome, excluded: Regions, count: int) -> list[Region]:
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
                blocks.append(Region(contig, start, cut))
                start = cut
    return blocks


def split_off_validation(genome: AnnotatedGenome, excluded: Regions, inherited: Regions | None = None) -> Split:
    """Hold out evenly spaced blocks.

    On the contigs in `inherited`, which a starting model has trained on, its own validation regions are held out
    instead: any others would be sequence that it has seen.
    """
    inherited, lengths, nothing = inherited or {}, genome.lengths, as_intervals([])
    excluded = with_unannotated(genome, excluded)
    fresh = excluded | {name: as_intervals([(0, lengths[name])]) for name in inherited}
    blocks = cut_between_genes(genome, fresh, max(_SPLIT_BLOCKS, sum(lengths.values()) // _MAX_BLOCK))
    every = max(round(1 / VALIDATION_SHARE), round(total_bases(blocks) / MAX_VALIDATION_BASES))
    every = min(every, max(len(blocks) // 10, 2))
    split = Split(
        join_adjacent(block for number, block in enumerate(blocks) if number % every != every // 2),
        blocks[every // 2 :: every],
    )
    for name, held in inherited.items():
        for part, others in ((split.training, held), (split.validation, complement(held, lengths[name]))):
            taken = merge(np.concatenate([others, excluded.get(name, nothing)]))
            part.extend(Region(name, start, end) for start, end in complement(taken, lengths[name]).tolist())
    starts = {name: np.sort([start for start, _, _ in genome.introns(name)]) for name in genome.contigs}
    training, validation = _count_inside(starts, split.training), _count_inside(starts, split.validation)
    if min(training, validation) < _MIN_INTRONS:
        raise SpliceZooError(
            f"too few introns to train on: {training} for training and {validation} for validation, "
            f"and each needs at least {_MIN_INTRONS}"
        )
    return split


def with_unannotated(genome: AnnotatedGenome, excluded: Regions) -> Regions:
    """Also exclude the contigs that have no annotation at all, whose sites would otherwise all count as false."""
    bare = [name for name, transcripts in genome.transcripts.items() if not transcripts and len(genome.contigs[name])]
    return excluded | {name: as_intervals([(0, len(genome.contigs[name]))]) for name in bare}


def total_bases(blocks: Iterable[Region]) -> int:
    return sum(end - start for _, start, end in blocks)


def _count_inside(starts: dict[str, Positions], blocks: list[Region]) -> int:
    return sum(int(np.diff(np.searchsorted(starts[contig], [start, end]))[0]) for contig, start, end in blocks)


def join_adjacent(blocks: Iterable[Region]) -> list[Region]:
    joined: list[Region] = []
    for block in blocks:
        if joined and (joined[-1].contig, joined[-1].end) == (block.contig, block.start):
            joined[-1] = joined[-1]._replace(end=block.end)
        else:
            joined.append(block)
    return joined
