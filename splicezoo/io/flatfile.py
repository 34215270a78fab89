"""GenBank and EMBL files, which hold sequence and annotation in one."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.files import PathLike
from splicezoo.io.gff import MAX_POSITION, Row

_FIRST_LINE = re.compile(r"^(LOCUS |ID   )", re.MULTILINE)


def is_flat_file(head: str) -> bool:
    """From the start of a file, which may have a title."""
    return bool(_FIRST_LINE.search(re.split(r"^>|\t", head, maxsplit=1, flags=re.MULTILINE)[0]))


def flat_records(lines: Iterable[str], path: PathLike) -> Iterator[tuple[int, Any]]:
    """Biopython's records one at a time, each with the number of its first line."""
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


def flat_rows(lines: Iterable[str], path: PathLike) -> Iterator[Row]:
    """Each RNA and each CDS, as the rows of a transcript of its own."""
    for line, record in flat_records(lines, path):
        for number, feature in enumerate(record.features):
            notes, place = feature.qualifiers, feature.location
            if organelle := "".join(notes.get("organelle", [])).split(":")[0]:
                yield Row(line, record.id, "region", 0, 1, ".", "+", ".", f"genome={organelle}")
            if (
                not (feature.type == "CDS" or feature.type.endswith("RNA"))
                or place is None
                or any(p.ref for p in place.parts)
            ):
                continue
            gene = re.sub('[;"]', "_", [*notes.get("gene", []), *notes.get("locus_tag", []), ""][0])
            column9 = f"transcript_id={number};gene_name={gene};gbkey={feature.type}"
            column9 += ";exception=trans-splicing" * ("trans_splicing" in notes or place.strand is None)
            kind, phase = (
                "cds" if feature.type == "CDS" else "exon",
                {"2": "1", "3": "2"}.get(notes.get("codon_start", [""])[0], "0"),
            )
            if place.end > MAX_POSITION:
                raise SpliceZooError(f"{path}, line {line}: a feature of this record ends far beyond any sequence")
            for part in place.parts:
                yield Row(
                    line, record.id, kind, int(part.start), int(part.end), ".", "+-"[part.strand == -1], phase, column9
                )
