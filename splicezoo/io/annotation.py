"""Transcripts from a GFF3, GTF, GenBank or EMBL file, with notes on what was left out or ambiguous."""

import io
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.reference import Reference
from splicezoo.genome.transcripts import Transcript
from splicezoo.io.flatfile import flat_records, flat_rows, is_flat_file
from splicezoo.io.gene_structures import Builder, Entry
from splicezoo.io.gff import Row, parse_rows
from splicezoo.io.hierarchy import Hierarchy
from splicezoo.progress import SILENT, Progress

type Sources = str | Iterable[str] | None
"""The values of column 2 to read, as a list or with commas between them. None reads all."""

_SOURCES_LISTED = 8


def read_annotation(
    path: PathLike, reference: Reference | None = None, source: Sources = None, progress: Progress = SILENT
) -> list[Transcript]:
    with read_text(path) as handle:
        head = next(handle.blocks(), "")
        lines = chain(io.StringIO(head), handle)
        if is_flat_file(head):
            rows = flat_rows(flat_records(lines, path), path, progress)
        else:
            rows = parse_rows(enumerate(lines, 1), path)
        return transcripts_of(rows, path, reference, source, progress)


def transcripts_of(
    rows: Iterable[Row], path: PathLike, reference: Reference | None, source: Sources, progress: Progress
) -> list[Transcript]:
    if not (entries := entries_of(rows, path, reference, source, progress)):
        raise SpliceZooError(f"{path}: no exon or CDS rows found; expected a GFF3 or GTF annotation")
    if not source:
        note_sources(entries, path, progress)
    return [entry.transcript for entry in entries]


def entries_of(
    rows: Iterable[Row], path: PathLike, reference: Reference | None, source: Sources, progress: Progress
) -> list[Entry]:
    """The transcripts, sorted, each with its lines."""
    sources = source_names(source)
    hierarchy = Hierarchy(rows, path, sources)
    entries = list(Builder(hierarchy, reference).entries())
    entries.sort(key=lambda entry: ((t := entry.transcript).seqid, t.exons, t.cds, t.strand))
    if entries:
        used = {line for entry in entries for line in (*entry.lines[:1], *entry.gene_lines)}
        hierarchy.notes["transcripts left out for having no exon or CDS rows"] = sum(
            row.type in ("mrna", "transcript") and row.line not in used and (not sources or row.source in sources)
            for feature in hierarchy.features.values()
            for row in feature.declared[:1]
        )
    for text, count in hierarchy.notes.items():
        if count:
            progress.note(f"{path}: {text}: {count:,}")
    return entries


def source_names(source: Sources) -> list[str]:
    given = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    if source is not None and not all(isinstance(names, str) for names in given):
        raise SpliceZooError(f"a source is a name from column 2 of an annotation, not {source!r}")
    return [name.strip() for names in given if names for name in names.split(",")]


def note_sources(entries: list[Entry], path: PathLike, progress: Progress) -> None:
    if len(counts := Counter(entry.source for entry in entries)) > 1:
        listed = ", ".join(f"{name} {count:,}" for name, count in counts.most_common(_SOURCES_LISTED))
        progress.note(
            f"{path}: it mixes transcripts from {len(counts)} sources, and all are used: {listed}"
            f"{', ...' * (len(counts) > _SOURCES_LISTED)}; choose among them with --source"
        )


def note_left_out(transcripts: Iterable[Transcript], path: PathLike, progress: Progress) -> None:
    gaps = {(one.seqid, span, reason) for one in transcripts for span, reason in one.gaps() if reason}
    if counts := Counter(reason for _, _, reason in gaps):
        listed = ", ".join(f"{reason} {count}" for reason, count in sorted(counts.items()))
        progress.note(f"{path}: gaps between exons left out as not splice sites: {listed}")
