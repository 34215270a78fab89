"""Transcripts from the exon and CDS rows of a GFF3 or GTF file, or the features of a GenBank or EMBL file."""

import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import unquote

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.transcripts import Span, Transcript
from splicezoo.io.flatfile import flat_rows, is_flat_file
from splicezoo.io.gff import Row, parse_rows

_ORGANELLES = {"mitochondrion", "chloroplast", "plastid", "hydrogenosome", "apicoplast", "kinetoplast"}
_ORGANELLE_NAMES = {"m", "mt", "mtdna", "mito", "mitochondria", "mitochondrion_genome", "pt", "pltd"}
_BIOTYPE_KEYS = ("transcript_biotype", "transcript_type", "gene_biotype", "gene_type", "gbkey")


@dataclass
class _Parts:
    exons: list[Row] = field(default_factory=list)
    cds: list[Row] = field(default_factory=list)
    ends: list[Row] = field(default_factory=list)
    """UTRs, and start and stop codons."""
    left_out: str | None = None
    gene: str = ""


def read_annotation(path: PathLike) -> list[Transcript]:
    with read_text(path) as handle:
        head = next(handle.blocks(), "")
        lines = chain(io.StringIO(head), handle)
        return transcripts_of(
            flat_rows(lines, path) if is_flat_file(head) else parse_rows(enumerate(lines, 1), path), path
        )


def transcripts_of(rows: Iterable[Row], path: PathLike) -> list[Transcript]:
    parts: dict[tuple[str, str, str, str], _Parts] = defaultdict(_Parts)
    unspliced: dict[tuple[str, str], str] = {}
    organelles = set()
    above: dict[str, tuple[str, str]] = {}
    for row in rows:
        attributes = row.attributes()
        reason = _reason_to_leave_out(row, attributes)
        if row.type in ("exon", "cds") or row.type.endswith(("utr", "_codon")):
            # In GTF, two genes may reuse a transcript's name.
            gene = "" if "parent" in attributes else attributes.get("gene_id", "")
            for parent in _parents(row, attributes, path):
                transcript = parts[row.seqid, row.strand, gene, parent]
                {"exon": transcript.exons, "cds": transcript.cds}.get(row.type, transcript.ends).append(row)
                transcript.left_out = transcript.left_out or reason
                transcript.gene = transcript.gene or _first_of(attributes, "gene_name", "gene", "gene_id")
            continue
        if "id" in attributes:
            above[attributes["id"]] = attributes.get("parent", "").split(",")[0], _first_of(attributes, "name", "id")
        if attributes.get("genome") in _ORGANELLES:
            organelles.add(row.seqid)
        elif reason:
            unspliced[row.seqid, attributes.get("id") or attributes.get("transcript_id", "")] = reason
    parts = {key: part for key, part in parts.items() if part.exons or part.cds}
    if not parts:
        raise SpliceZooError(f"{path}: no exon or CDS rows found; expected a GFF3 or GTF annotation")
    transcripts = []
    for (seqid, _, _, name), part in parts.items():
        reason = part.left_out or unspliced.get((seqid, name))
        if seqid in organelles or seqid.lower().removeprefix("chr") in _ORGANELLE_NAMES:
            reason = "organelle"
        isoforms = _isoforms(part.cds)
        ends = part.ends if len(isoforms) == 1 else []
        parent, own_name = above.get(name, ("", name))
        gene = unquote(above[parent][1] if parent in above else part.gene or parent or own_name)
        transcripts += [_transcript(part.exons or cds + ends, cds, reason, gene, name) for cds in isoforms]
    return sorted(transcripts, key=lambda t: (t.seqid, t.exons, t.cds, t.strand))


def _first_of(attributes: dict[str, str], *keys: str) -> str:
    return next((attributes[key] for key in keys if attributes.get(key)), "")


def _parents(row: Row, attributes: dict[str, str], path: PathLike) -> list[str]:
    if parents := attributes.get("parent"):
        return [parent.strip() for parent in parents.split(",")]
    if name := _first_of(attributes, "transcript_id", "transcriptid", "gene_id", "id", "name"):
        return [name]
    if row.column9 not in ("", ".") and not attributes:
        return [row.column9]  # GFF2's bare group name
    if row.type not in ("exon", "cds"):
        return []
    raise SpliceZooError(f"{path}, line {row.line}: this {row.type} row has no Parent or transcript_id")


def _reason_to_leave_out(row: Row, attributes: dict[str, str]) -> str | None:
    if row.strand not in ("+", "-"):
        return "unknown strand"
    if "trans-splicing" in attributes.get("exception", ""):
        return "trans-splicing"
    if any(name.lower().endswith("trna") for name in (row.type, *(attributes.get(k, "") for k in _BIOTYPE_KEYS))):
        return "tRNA"
    return None


def _isoforms(cds: list[Row]) -> list[list[Row]]:
    """Several proteins may hang directly under one gene, each with an id shared by its rows."""
    by_id = defaultdict(list)
    for row in cds:
        by_id[row.attributes().get("id")].append(row)
    return list(by_id.values()) if 1 < len(by_id) < len({row[1:] for row in cds}) else [cds]


def _transcript(exons: list[Row], cds: list[Row], left_out: str | None, gene: str, name: str) -> Transcript:
    strand = exons[0].strand
    coding = sorted(cds, key=lambda row: row.start, reverse=strand == "-")
    phase = int(coding[0].phase) if coding and coding[0].phase in ("1", "2") else 0
    joined = [(start, end) for start, end in merge(as_intervals(_spans(exons))).tolist()]
    last_line = max(exons + cds, key=lambda row: row.end).line
    return Transcript(exons[0].seqid, strand, joined, _spans(cds), phase, last_line, left_out, gene, name)


def _spans(rows: list[Row]) -> list[Span]:
    return sorted({(row.start, row.end) for row in rows})
