"""Introns from someone else's file: BED, GFF3, GTF, hints, or the tables of STAR, HISAT2, LeafCutter and regtools."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.bases import Bases
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.introns import Intron
from splicezoo.genome.names import some_of
from splicezoo.genome.reference import Reference
from splicezoo.genome.regions import Regions
from splicezoo.io.annotation import Sources, note_sources
from splicezoo.io.gene_structures import Entry
from splicezoo.io.intron_conventions import placed_introns
from splicezoo.io.intron_rows import Owner, list_introns
from splicezoo.progress import Progress


@dataclass(frozen=True)
class IntronTable:
    owners: dict[Intron, list[Owner]]
    """The distinct introns, in the file's order, with what gives them."""
    reads: dict[Intron, int] = field(default_factory=dict)
    """For the introns whose rows have a count, its sum over those rows."""
    entries: list[Entry] = field(default_factory=list)
    """Every transcript of a GFF3 or GTF file."""

    def regions(self) -> Regions:
        spans = defaultdict(list)
        for junction in self.owners:
            spans[junction.seqid].append((junction.start, junction.end))
        return {seqid: merge(as_intervals(some)) for seqid, some in spans.items()}


def read_intron_table(
    lines: Iterable[str], path: PathLike, genome: Mapping[str, Bases], progress: Progress, source: Sources = None
) -> IntronTable:
    """The genome's motifs tell how the file counts, and the strand of an intron that has none."""
    reference = Reference(genome)
    listing = list_introns(enumerate(lines, 1), path, reference, source, progress)
    if not listing or not listing.introns:
        raise SpliceZooError(
            f"{path}: no introns found; expected BED, GFF3, GTF, or a table of STAR, HISAT2, LeafCutter or regtools"
        )
    if not source:
        note_sources(listing.entries, path, progress)
    placed = placed_introns(listing, path, reference, progress)
    if len(placed) < len(listing.introns):
        present = {row.seqid for row, _ in placed}
        absent = dict.fromkeys(row.seqid for row in listing.introns if row.seqid not in present)
        progress.note(f"{path}: no score for the {len(absent)} sequences that the genome lacks: {some_of(absent)}")
    owners = defaultdict(list)
    reads: Counter[Intron] = Counter()
    for row, intron in placed:
        owners[intron].append(row.owner)
        if row.reads is not None:
            reads[intron] += row.reads
    return IntronTable(dict(owners), dict(reads), listing.entries)
