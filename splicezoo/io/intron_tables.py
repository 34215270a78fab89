"""Introns from someone else's file: BED, GFF3, GTF, or STAR's tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.bases import Bases, decode, reverse_complement
from splicezoo.genome.genome import Genome
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.introns import CANONICAL, Intron
from splicezoo.genome.names import match_names, some_of
from splicezoo.genome.regions import Regions
from splicezoo.io.annotation import transcripts_of
from splicezoo.io.gff import is_gff_row, parse_rows
from splicezoo.io.regions import split_row
from splicezoo.progress import Progress

_STRANDS = {"+": "+", "-": "-", "1": "+", "2": "-", "0": ".", ".": ".", "?": ".", "*": "."}
_ENOUGH_TO_TELL = 10
_COMMENT = re.compile("#.*|track.*name=.*|track|browser.*")

Owner: TypeAlias = int | tuple[str, str]
"""The number of a line, or the sequence and the id of a transcript."""


@dataclass(frozen=True)
class IntronTable:
    owners: dict[Intron, list[Owner]]
    """The distinct introns, in the file's order, with what gives them."""

    def regions(self) -> Regions:
        spans = defaultdict(list)
        for junction in self.owners:
            spans[junction.seqid].append((junction.start, junction.end))
        return {seqid: merge(as_intervals(some)) for seqid, some in spans.items()}


def read_intron_table(lines: Iterable[str], path: PathLike, genome: Genome, progress: Progress) -> IntronTable:
    """An intron without a strand takes that of its motif."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        fields = split_row(line)
        is_gff = line.startswith("##gff") or is_gff_row(fields)
        if is_gff or (len(fields) >= 3 and fields[1].isdecimal() and fields[2].isdecimal()):
            rows = list((_from_gff if is_gff else _from_table)(chain([(number, line)], numbered), path))
            break
        if line.startswith(">"):
            raise SpliceZooError(f"{path}, line {number}: this looks like FASTA; are the arguments swapped?")
    else:
        rows = []
    if not rows:
        raise SpliceZooError(f"{path}: no introns found; expected BED, GFF3, GTF or STAR's SJ.out.tab")
    matched = match_names(dict.fromkeys(junction.seqid for junction, *_ in rows), genome, path, progress)
    if absent := dict.fromkeys(junction.seqid for junction, *_ in rows if junction.seqid not in matched):
        progress.note(f"{path}: no score for the {len(absent)} sequences that the genome lacks: {some_of(absent)}")
    owners = defaultdict(list)
    for junction, number, owner in sorted(rows, key=lambda row: row[1]):
        if seqid := matched.get(junction.seqid):
            if not 0 <= junction.start < junction.end <= genome.lengths[seqid]:
                raise SpliceZooError(
                    f"{path}, line {number}: {seqid} has {genome.lengths[seqid]} nt, "
                    f"and no intron {junction.start}-{junction.end}"
                )
            owners[_with_motif(junction._replace(seqid=seqid), genome)].append(owner)
    _check_offset(list(owners), path, genome, progress)
    return IntronTable(dict(owners))


def _from_gff(lines: Iterable[tuple[int, str]], path: PathLike) -> Iterator[tuple[Intron, int, Owner]]:
    """The gaps of transcripts, or in a file without any, the rows of type `intron`."""
    rows = list(parse_rows(lines, path))
    if not any(row.type in ("exon", "cds") for row in rows):
        yield from ((Intron(r.seqid, r.start, r.end, r.strand), r.line, r.line) for r in rows if r.type == "intron")
        return
    for transcript in transcripts_of(rows, path):
        for span, left_out in transcript.gaps():
            if left_out in (None, "unknown strand"):
                yield (
                    Intron(transcript.seqid, *span, transcript.strand),
                    transcript.line,
                    (transcript.seqid, transcript.name),
                )


def _from_table(lines: Iterable[tuple[int, str]], path: PathLike) -> Iterator[tuple[Intron, int, Owner]]:
    rows = [
        (number, fields)
        for number, line in lines
        if (fields := split_row(line, keep_lists=True)) and not _COMMENT.fullmatch(fields[0])
    ]
    is_star = any(
        (len(row) == 9 and "".join(row[3:]).isdecimal()) or (len(row) == 4 and row[3] in "+-") for _, row in rows
    )
    for number, fields in rows:
        try:
            yield from (
                (Intron(fields[0], *span, _STRANDS[on]), number, number) for span, on in _spans(fields, is_star)
            )
        except (ValueError, IndexError, KeyError) as error:
            raise SpliceZooError(f"{path}, line {number}: expected a row of BED or of STAR's SJ.out.tab") from error


def _spans(fields: list[str], is_star: bool) -> Iterator[tuple[tuple[int, int], str]]:
    """STAR counts from 1 and has the strand in column 4. BED counts from 0 and has it in column 6."""
    start, end = int(fields[1]), int(fields[2])
    if is_star:
        yield (start - 1, end), fields[3]
    elif len(fields) >= 12:
        sizes, offsets = ([int(number) for number in field.split(",") if number] for field in fields[10:12])
        for (offset, size), (following, _) in pairwise(zip(offsets, sizes, strict=True)):
            yield (start + offset + size, start + following), fields[5]
    elif end - start != 2 or fields[3:4] not in (["donor"], ["acceptor"]):  # `predict` lists sites too
        yield (start, end), fields[5] if len(fields) > 5 else "."


def _with_motif(junction: Intron, genome: Genome) -> Intron:
    seqid, start, end, strand, _ = junction
    ends: Bases = np.append(
        genome.fetch(seqid, start, min(start + 2, end)), genome.fetch(seqid, max(end - 2, start), end)
    )
    motifs = {
        on: f"{text[:2]}-{text[2:]}" for on, text in (("+", decode(ends)), ("-", decode(reverse_complement(ends))))
    }
    if strand not in motifs:
        strand = next((on for on, motif in motifs.items() if motif in CANONICAL), ".")
    return Intron(seqid, start, end, strand, motifs.get(strand, motifs["+"]))


def _check_offset(junctions: list[Intron], path: PathLike, genome: Genome, progress: Progress) -> None:
    """Coordinates of another convention would silently score zero."""
    canonical = sum(junction.canonical for junction in junctions)
    if len(junctions) < _ENOUGH_TO_TELL or canonical > len(junctions) / 4:
        return
    inner = [one for one in junctions[:1000] if one.start > 0 and one.start + 2 < one.end < genome.lengths[one.seqid]]
    for left, right in ((-1, 0), (1, 0), (0, 1), (1, -1), (-1, -1), (1, 1)):
        moved = (_with_motif(one._replace(start=one.start + left, end=one.end + right), genome) for one in inner)
        if sum(one.canonical for one in moved) > len(inner) / 2:
            raise SpliceZooError(
                f"{path}: its introns read GT-AG only with {left:+d} on the starts and {right:+d} on the ends; "
                "BED counts from 0, and its end is the intron's last base counted from 1"
            )
    progress.note(f"{path}: only {canonical} of {len(junctions)} introns have a splice motif; is it for this assembly?")
