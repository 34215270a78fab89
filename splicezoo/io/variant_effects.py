"""Variant effects, in a VCF's INFO column or as a table."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from splicezoo.io.vcf import COLUMNS, Record

KEY, SKIPPED_KEY = "SpliceZoo", "SpliceZooSkipped"
FIELDS = ("DS_AG", "DS_AL", "DS_DG", "DS_DL", "DP_AG", "DP_AL", "DP_DG", "DP_DL")
TABLE_COLUMNS = ("CHROM", "POS", "ID", "REF", "ALT", "SYMBOL", "STRAND", *FIELDS, "REASON")
_INFO_LINES = [
    f'##INFO=<ID={KEY},Number=.,Type=String,Description="splicezoo, for research only: changes in the probability (DS) '
    "and positions (DP) of acceptor gain (AG), acceptor loss (AL), donor gain (DG) and donor loss (DL). "
    f'Format: ALLELE|SYMBOL|{"|".join(FIELDS)}">',
    f'##INFO=<ID={SKIPPED_KEY},Number=.,Type=String,Description="Why splicezoo gave no score. Format: ALLELE|REASON">',
]
_OURS = re.compile(rf"(?:^|;)(?:{KEY}|{SKIPPED_KEY})=[^;]*")


def vcf_lines(header: list[str], annotated: Iterable[tuple[Record, list[Any]]]) -> Iterator[str]:
    """Scores from an earlier run are replaced."""
    meta = [
        line for line in header if line.startswith("##") and not re.match(rf"##INFO=<ID=({KEY}|{SKIPPED_KEY}),", line)
    ]
    version = [] if meta and meta[0].startswith("##fileformat") else ["##fileformat=VCFv4.2"]
    names = next((line for line in header if line.startswith(COLUMNS[0])), "\t".join(COLUMNS))
    yield from (line + "\n" for line in [*version, *meta, *_INFO_LINES, names])
    for record, outcomes in annotated:
        scored = [
            f"{o.alt}|{_escaped(o.locus.name)}|{'|'.join(_figures(record, o, '.2f'))}" for o in outcomes if o.effect
        ]
        skipped = [f"{_escaped(o.alt)}|{o.reason}" for o in outcomes if o.reason]
        old = _OURS.sub("", record.fields[7]).lstrip(";")
        info = [old] * (old not in ("", ".")) + [
            f"{key}={','.join(some)}" for key, some in ((KEY, scored), (SKIPPED_KEY, skipped)) if some
        ]
        yield "\t".join([*record.fields[:7], ";".join(info), *record.fields[8:]]) + "\n"


def table_rows(annotated: Iterable[tuple[Record, list[Any]]]) -> Iterator[list[Any]]:
    """Of `TABLE_COLUMNS`, with None for what is missing."""
    for record, outcomes in annotated:
        for alt, locus, effect, reason in outcomes:
            found = (
                [locus.name, "+-"[locus.minus], *effect.scores, *(at - record.pos for at in effect.positions)]
                if effect
                else [None] * 10
            )
            yield [record.chrom, record.pos, record.fields[2], record.ref, alt, *found, reason]


def tsv_lines(header: list[str], annotated: Iterable[tuple[Record, list[Any]]]) -> Iterator[str]:
    yield "\t".join(TABLE_COLUMNS) + "\n"
    for row in table_rows(annotated):
        yield (
            "\t".join(
                "." if cell is None else f"{cell:.4f}" if isinstance(cell, float) else " ".join(str(cell).split())
                for cell in row
            )
            + "\n"
        )


def _figures(record: Record, outcome: Any, style: str) -> list[str]:
    scores, positions = outcome.effect
    return [*(format(score, style) for score in scores), *(str(at - record.pos) for at in positions)]


def _escaped(text: str) -> str:
    return re.sub(r"[\s,;=|%]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


VARIANT_FORMATS = {"vcf": vcf_lines, "tsv": tsv_lines}
