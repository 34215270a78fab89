"""The columns of the tables in which programs list introns."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from splicezoo.io.fields import whole_number

type Shift = tuple[int, int]
"""What to add to a file's start and end to get BED's."""
type _Found = list[tuple[str, int, int, str, int | None]]
"""Introns as sequence, start, end, strand and reads."""

CONVENTIONS: dict[Shift, str] = {
    (0, 0): "counted from 0, as in BED",
    (-1, 0): "the intron's first and last base counted from 1, as STAR has them",
    (1, 0): "the flanking exon bases counted from 0, as HISAT2 has them",
    (0, -1): "the flanking exon bases counted from 1, as LeafCutter and regtools annotate have them",
}
STRANDS = {"+": "+", "-": "-", ".": ".", "?": ".", "*": ".", "NA": "."}
PLACE = re.compile(r"(.+?):([\d,]{1,24})[:-]([\d,]{1,24})(?::(?:clu_\d+_?)?([-+.?*]|NA)?)?")
"""LeafCutter's chr1:100:181:clu_7_+, or a browser's chr1:101-180."""
_STAR_STRANDS = {"0": ".", "1": "+", "2": "-"}


class Layout(NamedTuple):
    columns: str
    shift: Shift
    """The convention to assume where the genome's motifs do not tell."""
    read: Callable[[list[str]], _Found]
    """It raises ValueError, IndexError or KeyError for a row that does not fit."""


def span_of(first: str, last: str) -> tuple[int, int]:
    return _number(first), _number(last)


def _number(field: str) -> int:
    if (number := whole_number(field.strip())) is None:
        raise ValueError
    return number


def _bed(fields: list[str]) -> _Found:
    # The score of what `predict` writes is a probability.
    reads = whole_number(fields[4]) if len(fields) > 4 and fields[3] != "intron" else None
    return [(fields[0], *span_of(fields[1], fields[2]), STRANDS[fields[5]] if len(fields) > 5 else ".", reads)]


def _blocks(fields: list[str]) -> _Found:
    [(seqid, start, _, strand, reads)] = _bed(fields)
    sizes, offsets = ([_number(size) for size in field.rstrip(",").split(",")] for field in fields[10:12])
    return [
        (seqid, start + offset + size, start + following, strand, reads)
        for (offset, size), (following, _) in pairwise(zip(offsets, sizes, strict=True))
    ]


def _star(fields: list[str]) -> _Found:
    strand = _STAR_STRANDS.get(fields[3]) or STRANDS[fields[3]]
    # Column 7 has the uniquely mapped reads. Column 5 of sjdbList.fromGTF.out.tab numbers the genes.
    return [(fields[0], *span_of(fields[1], fields[2]), strand, whole_number(fields[6]) if len(fields) > 6 else None)]


def _named(fields: list[str]) -> _Found:
    if not (place := PLACE.fullmatch(fields[0])):
        raise ValueError
    # LeafCutter has a column for each sample: the reads, or those over the cluster's as 7/20.
    counts = [whole_number(field.partition("/")[0]) for field in fields[1:]]
    reads = sum(filter(None, counts)) if counts and None not in counts else None
    return [(place[1], *span_of(place[2], place[3]), STRANDS[place[4] or "."], reads)]


BED = Layout("BED: name, start and end, with any strand in column 6", (0, 0), _bed)
BED12 = Layout("BED12, with the sizes and starts of its blocks", (0, 0), _blocks)
STAR_CODED = Layout("STAR's SJ.out.tab: name, start, end, and the strand as 0, 1 or 2", (-1, 0), _star)
_STAR_SIGNED = Layout("STAR's or HISAT2's splice sites: name, start, end and strand", (-1, 0), _star)
_NAMED = Layout("LeafCutter's table, which starts as chr1:100:181:clu_1_+", (0, -1), _named)


def layout_of(rows: list[list[str]]) -> Layout:
    """The layout that a table's first rows have. A row that then does not fit it is an error."""

    def share(column: int, fits: Callable[[str], object]) -> float:
        return sum(len(fields) > column and bool(fits(fields[column])) for fields in rows) / len(rows)

    # A contig may itself be named for a region, as samtools faidx does.
    if PLACE.fullmatch(rows[0][0]) and (":clu_" in rows[0][0] or share(2, whole_number) < 0.5):
        return _NAMED
    if share(5, STRANDS.get) > 0.5:
        # The table of regtools annotate is as wide as BED12, and has a motif in column 7.
        return (
            BED12 if share(6, str.isdecimal) > 0.5 and share(9, str.isdecimal) > 0.5 and share(11, bool) > 0.5 else BED
        )
    if share(3, STRANDS.get) > 0.5 and share(3, lambda strand: strand in ("+", "-")):
        return _STAR_SIGNED
    return STAR_CODED if share(3, _STAR_STRANDS.get) > 0.9 else BED
