"""GenBank and EMBL files, which hold sequence and annotation in one."""

import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.files import PathLike
from splicezoo.io.fields import whole_number
from splicezoo.io.gff import MAX_POSITION, Row
from splicezoo.progress import Progress

type FlatRecord = tuple[int, Any]
"""The number of its first line, and Biopython's record."""

_FIRST_LINE = re.compile(r"^(LOCUS |ID   )", re.MULTILINE)


def is_flat_file(head: str) -> bool:
    """From the start of a file, which may have a title."""
    return bool(_FIRST_LINE.search(re.split(r"^>|\t", head, maxsplit=1, flags=re.MULTILINE)[0]))


def flat_records(lines: Iterable[str], path: PathLike) -> Iterator[FlatRecord]:
    from Bio import SeqIO

    held: list[str] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if line.strip() and (held or _FIRST_LINE.match(line)):
            first = first if held else number
            held.append(line)
        if held and line.startswith("//"):
            try:
                with warnings.catch_warnings(action="ignore"):
                    record = SeqIO.read(io.StringIO("".join(held)), "embl" if held[0][0] == "I" else "genbank")
            except Exception as error:
                raise SpliceZooError(f"{path}, line {first}: this record is malformed: {one_line(error)}") from error
            if record.id.strip(".") in ("", "unknown", "<unknown id>"):  # as editors save a record without an accession
                record.id = record.name
            held.clear()
            yield first, record
    if held:
        raise SpliceZooError(f"{path}, line {first}: this record is cut off before its closing //")


def flat_rows(records: Iterable[FlatRecord], path: PathLike, progress: Progress) -> Iterator[Row]:
    """The features of `flat_records` as GFF3 rows. Each RNA and each CDS is a transcript of its own."""
    notes: Counter[str] = Counter()
    found = False
    for line, record in records:
        for row in _record_rows(line, record, notes):
            if row.end > MAX_POSITION:
                raise SpliceZooError(f"{path}, line {line}: a feature of this record ends far beyond any sequence")
            found = found or row.type != "region"
            yield row
    for text, count in (+notes).items():
        progress.note(f"{path}: {text}: {count:,}")
    if not found:
        raise SpliceZooError(f"{path}: its records have no RNA, CDS or exon features on their own sequence")


def _record_rows(line: int, record: Any, notes: Counter[str]) -> Iterator[Row]:
    def row(kind: str, part: Any, phase: int, column9: str) -> Row:
        start, end, strand = int(part.start), int(part.end), "+-"[part.strand == -1]
        return Row(line, record.id, ".", kind, start, end, ".", strand, str(phase), column9)

    is_circle = record.annotations.get("topology") == "circular"
    exons: dict[str, list[tuple[Any, str]]] = defaultdict(list)
    has_rna = set()
    for number, feature in enumerate(record.features):
        tags, place = feature.qualifiers, feature.location
        if organelle := _tag(tags, "organelle").split(":")[0]:
            yield Row(line, record.id, ".", "region", 0, 1, ".", "+", ".", f"genome={organelle}")
        if feature.type not in ("CDS", "exon") and not feature.type.endswith("RNA"):
            continue
        if place is None:
            notes["features left out for a location that cannot be read"] += 1
            continue
        notes["features that go on in another record, of which the parts here are used"] += any(
            part.ref for part in place.parts
        )
        gene = _tag(tags, "gene") or _tag(tags, "locus_tag")
        if feature.type == "exon":
            exons[gene] += [
                (part, _tag(tags, "number")) for part in place.parts if not part.ref and part.start < part.end
            ]
            continue
        if feature.type != "CDS":
            has_rna.add(gene)
        facts = f"gene_name={gene};gbkey={feature.type};transl_table={_tag(tags, 'transl_table')}"
        is_trans = "trans_splicing" in tags or {1, -1} <= {part.strand for part in place.parts if not part.ref}
        facts += ";exception=trans-splicing" * is_trans
        phase, run = {"2": 1, "3": 2}.get(_tag(tags, "codon_start"), 0), 0
        for part, jumps in zip(place.parts, _jumps(place.parts, is_circle), strict=True):
            if jumps and not is_trans:
                run += 1
                notes["features cut in two where they cross the origin or step backwards"] += 1
            size = int(part.end) - int(part.start)
            if part.ref:
                run += 1
            elif size:
                name = f"{number}.{run}" if run else number
                yield row("cds" if feature.type == "CDS" else "exon", part, phase, f"Parent={name};{facts}")
            phase = (phase - size) % 3
    for group, gene in enumerate(sorted(exons.keys() - has_rna)):
        # Nothing but their order joins exon features, so the genome's motifs decide which gaps are introns.
        for run, part in _runs(exons[gene]):
            yield row("exon", part, 0, f"Parent=exons{group}.{run};gene_name={gene};grouping=guessed")


def _runs(exons: list[tuple[Any, str]]) -> Iterator[tuple[int, Any]]:
    """Number the runs of neighbouring exons. Their own numbers show where one is missing."""
    run, previous = 0, None
    for part, label in sorted(exons, key=lambda exon: (exon[0].strand == -1, int(exon[0].start))):
        number = whole_number(label)
        run += number is not None and previous is not None and abs(number - previous) > 1
        previous = number
        yield run, part


def _tag(qualifiers: dict[str, list[str]], key: str) -> str:
    return re.sub('[;"]', "_", [*qualifiers.get(key, []), ""][0])


def _jumps(parts: list[Any], is_circle: bool) -> list[bool]:
    """For each part, whether it lies upstream of the one before it, so that no intron is between them."""
    steps = [
        not (a.ref or b.ref) and (b.start > a.start if a.strand == -1 else b.start < a.start)
        for a, b in pairwise(parts)
    ]
    # Some programs list the parts of a minus-strand feature from left to right.
    misordered = parts[0].strand == -1 and all(steps) and (len(steps) > 1 or not is_circle)
    return [False, *(step and not misordered for step in steps)]


def transl_tables(records: Iterable[FlatRecord]) -> Iterator[int | None]:
    """The `transl_table` of each coding sequence outside organelles."""
    for _, record in records:
        if not any("organelle" in feature.qualifiers for feature in record.features):
            tables = (_tag(feature.qualifiers, "transl_table") for feature in record.features if feature.type == "CDS")
            yield from (int(table) if table.isdecimal() else None for table in tables)
