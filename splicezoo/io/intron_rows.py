"""The introns that a file lists, before their coordinates are checked against a genome."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import NamedTuple

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.names import plain_name
from splicezoo.genome.reference import Reference
from splicezoo.genome.transcripts import MIN_INTRON
from splicezoo.io import gff3, hints
from splicezoo.io.annotation import Sources, entries_of, note_left_out, source_names
from splicezoo.io.fields import is_comment, is_title, split_row, whole_number
from splicezoo.io.gene_structures import Entry
from splicezoo.io.gff import Row, is_gff_row, parse_rows
from splicezoo.io.hierarchy import role_of
from splicezoo.io.intron_flatfile import flat_entries, starts_record
from splicezoo.io.intron_layouts import BED, BED12, PLACE, STRANDS, Layout, layout_of, span_of
from splicezoo.progress import Progress

type Lines = Iterable[tuple[int, str]]
type Owner = int | Entry
"""Where in its file an intron comes from: a line number, or a transcript."""

_ROWS_TO_TELL = 1_000
_BED_SITES = {"donor": DONOR, "acceptor": ACCEPTOR}
_GFF_SITES = {gff3.TYPES[kind]: kind for kind in (DONOR, ACCEPTOR)}
_HINT = re.compile(r"(?:^|;)\s*(?:src|source)=([A-Z]+)\s*(?:;|$)")


class Listed(NamedTuple):
    """An intron with the file's own numbers."""

    line: int
    seqid: str
    start: int
    end: int
    strand: str
    reads: int | None
    owner: Owner


class Site(NamedTuple):
    """A row for one splice site, as `predict` writes beside its introns."""

    line: int
    seqid: str
    start: int
    end: int
    strand: str
    kind: int
    score: str


@dataclass
class Listing:
    introns: list[Listed] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """Every transcript of an annotation, even one without introns."""
    layout: Layout | None = None
    """None for an annotation or hints."""


def list_introns(
    lines: Lines, path: PathLike, reference: Reference, source: Sources, progress: Progress
) -> Listing | None:
    """List a file's introns in one pass. The first line that fits a format decides it. Return None if no line fits."""
    contigs, lines = set(map(plain_name, reference.lengths)), iter(lines)
    for number, line in lines:
        fields, rest = split_row(line), chain([(number, line)], lines)
        if line.startswith("##gff") or is_gff_row(fields):
            return _from_gff(parse_rows(rest, path), path, reference, source, progress)
        if starts_record(line):
            # Blank lines stand in for a title, so that messages give the right line.
            texts = chain(repeat("\n", number - 1), (text for _, text in rest))
            entries = flat_entries(texts, path, reference, source, progress)
            return Listing(_gaps(entries, path, progress), entries=entries)
        if line.startswith(">"):
            raise SpliceZooError(f"{path}, line {number}: this looks like FASTA; are the arguments swapped?")
        if fields and not is_comment(fields) and (PLACE.fullmatch(fields[0]) or not is_title(fields, contigs)):
            if source_names(source):
                raise SpliceZooError(f"{path}: only a GFF3 or GTF file has sources to choose among")
            return _from_table(rest, path)
    return None


def _from_gff(
    rows: Iterator[Row], path: PathLike, reference: Reference, source: Sources, progress: Progress
) -> Listing | None:
    """The gaps of its transcripts, and the intron rows that belong to none."""
    listing, introns, sources = Listing(), [], source_names(source)

    if not (first := next(rows, None)):
        return listing  # as `predict` leaves it when it finds nothing

    def annotation() -> Iterator[Row]:
        for row in chain([first], rows):
            if kind := _GFF_SITES.get(row.type):
                listing.sites.append(Site(row.line, row.seqid, row.start, row.end, row.strand, kind, row.score))
            elif role_of(row.type) == "intron":
                introns.append(row)
                yield row
            elif not _HINT.search(row.column9) or "parent" in row.attributes():  # exon hints make no transcripts
                yield row

    listing.entries = entries_of(annotation(), path, reference, sources, progress)
    listing.introns = _gaps(listing.entries, path, progress)
    taken = {line for entry in listing.entries for line in entry.lines} if introns else set()
    listing.introns += [
        Listed(row.line, row.seqid, row.start, row.end, STRANDS.get(row.strand, "."), _hint_reads(row), row.line)
        for row in introns
        if row.line not in taken and (not sources or row.source in sources)
    ]
    listing.introns.sort(key=lambda intron: intron.line)
    return listing if listing.introns or listing.sites or listing.entries else None


def _gaps(entries: list[Entry], path: PathLike, progress: Progress) -> list[Listed]:
    note_left_out([entry.transcript for entry in entries if entry.transcript.strand in "+-"], path, progress)
    introns = []
    for entry in entries:
        transcript = entry.transcript
        introns += [
            Listed(transcript.line, transcript.seqid, start, end, STRANDS.get(transcript.strand, "."), None, entry)
            for (start, end), left_out in transcript.gaps()
            if not left_out or (left_out == "unknown strand" and end - start >= MIN_INTRON)
        ]
    return introns


def _hint_reads(row: Row) -> int | None:
    """AUGUSTUS takes a hint without `mult` as seen once. Our own hints come from no reads."""
    if not (hint := _HINT.search(row.column9)) or hint[1] == hints.SOURCE:
        return None
    return whole_number(row.attributes().get("mult", "1"))


def _from_table(lines: Lines, path: PathLike) -> Listing:
    rows = ((number, fields) for number, line in lines if (fields := split_row(line)) and not is_comment(fields))
    head = list(islice(rows, _ROWS_TO_TELL))
    if len(head) > 1 and ":clu_" in head[1][1][0] and ":" not in head[0][1][0]:
        del head[0]  # LeafCutter's header, whose sample names may look like numbers
    layout = layout_of([fields for _, fields in head])
    if layout is BED12 and all(fields[9:10] == ["1"] for _, fields in head):
        head += rows
        # Without a gap anywhere, the rows are not transcripts but the introns themselves.
        layout = BED if all(fields[9:10] == ["1"] for _, fields in head) else BED12
    listing = Listing(layout=layout)
    for number, fields in chain(head, rows):
        try:
            if layout is BED and len(fields) > 5 and (kind := _BED_SITES.get(fields[3].lower())):
                listing.sites.append(
                    Site(number, fields[0], *span_of(fields[1], fields[2]), fields[5], kind, fields[4])
                )
            else:
                listing.introns += [Listed(number, *found, number) for found in layout.read(fields)]
        except (ValueError, IndexError, KeyError) as error:
            raise SpliceZooError(f"{path}, line {number}: expected a row of {layout.columns}") from error
    return listing
