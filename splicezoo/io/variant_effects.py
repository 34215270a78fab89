"""Variant effects, in a VCF's INFO column or as a table."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any
from urllib.parse import unquote

from splicezoo.genome.splicing import Consequence, exon_base
from splicezoo.io.vcf import COLUMNS, Record

FIELDS = ("DS_AG", "DS_AL", "DS_DG", "DS_DL", "DP_AG", "DP_AL", "DP_DG", "DP_DL")
SITE_FIELDS = tuple(f"{allele}_{score}" for score in ("AG", "AL", "DG", "DL") for allele in ("REF", "ALT"))
CONSEQUENCE_FIELDS = ("CONSEQUENCE", "TRANSCRIPT", "EXON", "BASES", "FRAME", "DP_SITE", "REF_SITE", "ALT_SITE")
TABLE_COLUMNS = (
    *("CHROM", "POS", "ID", "REF", "ALT", "SYMBOL", "STRAND"),
    *FIELDS,
    "REASON",
    *SITE_FIELDS,
    *CONSEQUENCE_FIELDS,
)
COLUMN_TYPES = {
    **dict.fromkeys([*FIELDS[:4], *SITE_FIELDS], "float64"),
    **dict.fromkeys([*FIELDS[4:], "EXON", "BASES", "DP_SITE"], "Int64"),
}
_INFO = {
    "SpliceZoo": (
        "splicezoo, for research only: changes in the probability (DS) and positions (DP) of acceptor gain (AG), "
        "acceptor loss (AL), donor gain (DG) and donor loss (DL).",
        ("SYMBOL", *FIELDS),
    ),
    "SpliceZooSites": ("The probabilities of those four sites, with REF and with ALT.", ("SYMBOL", *SITE_FIELDS)),
    "SpliceZooConsequence": ("The likeliest new transcript, and the site behind it.", ("SYMBOL", *CONSEQUENCE_FIELDS)),
    "SpliceZooSkipped": ("Why splicezoo gave no score.", ("REASON",)),
}
"""Each key's description, and the columns that follow the allele in its entries."""
_OUR_LINE = re.compile(rf"##INFO=<ID=(?:{'|'.join(_INFO)}),")
_OUR_ENTRY = re.compile(rf"(?:^|;)(?:{'|'.join(_INFO)})=[^;]*")
_RESERVED = re.compile(r"[\s,;=|%]")
_EVENTS = {
    "exon_skipping": "skipping of exon {}",
    "shifted_donor": "a shifted donor of exon {}",
    "shifted_acceptor": "a shifted acceptor of exon {}",
    "pseudo_exon": "a pseudo-exon in intron {}",
    "retained_intron": "retention of intron {}",
}
_FRAMES = {
    "in_frame": "in frame",
    "frameshift": "with a frameshift",
    "stop_gained": "in frame, but with a new stop codon",
    "start_lost": "with the start codon",
    "stop_lost": "with the stop codon",
    "noncoding": "outside any coding sequence",
}


def vcf_lines(header: list[str], annotated: Iterable[tuple[Record, list[Any]]]) -> Iterator[str]:
    """Scores from an earlier run are replaced."""
    meta = [line for line in header if line.startswith("##") and not _OUR_LINE.match(line)]
    version = [] if meta and meta[0].startswith("##fileformat") else ["##fileformat=VCFv4.2"]
    ours = [
        f'##INFO=<ID={key},Number=.,Type=String,Description="{text} Format: ALLELE|{"|".join(fields)}">'
        for key, (text, fields) in _INFO.items()
    ]
    names = next((line for line in header if line.startswith(COLUMNS[0])), "\t".join(COLUMNS))
    yield from (line + "\n" for line in [*version, *meta, *ours, names])
    for record, outcomes in annotated:
        old = _OUR_ENTRY.sub("", record.fields[7]).lstrip(";")
        info = [old] * (old not in ("", "."))
        rows = [_cells(record, outcome) for outcome in outcomes]
        for key, (_, fields) in _INFO.items():
            entries = ["|".join(_in_info(row[name]) for name in ("ALT", *fields)) for row in rows if fields[-1] in row]
            info += [f"{key}={','.join(entries)}"] * bool(entries)
        yield "\t".join([*record.fields[:7], ";".join(info), *record.fields[8:]]) + "\n"


def table_rows(annotated: Iterable[tuple[Record, list[Any]]]) -> Iterator[list[Any]]:
    """Yield rows of `TABLE_COLUMNS`, with None for what is missing."""
    for record, outcomes in annotated:
        for outcome in outcomes:
            yield list(map(_cells(record, outcome).get, TABLE_COLUMNS))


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


def in_words(record: Record, outcome: Any) -> str:
    """Describe a scored allele in one sentence."""
    name = f"{record.chrom}-{record.pos}-{record.ref}-{outcome.alt}"
    if not (consequence := outcome.consequence):
        return f"{name} on the {'minus' if outcome.locus.minus else 'plus'} strand"
    gene, transcript = outcome.locus.name, _transcript_name(consequence)
    where = f"{name} in {gene}" + f" ({transcript})" * (transcript != gene)
    if consequence.event == "no_change":
        return f"{where}: no change in splicing"
    bases = f"{abs(consequence.bases):,} nt {'lost' if consequence.bases < 0 else 'gained'}"
    return f"{where}: {_EVENTS[consequence.event].format(consequence.exon)}; {bases}, {_FRAMES[consequence.frame]}"


def _cells(record: Record, outcome: Any) -> dict[str, Any]:
    """Return an outcome's values by column, leaving out the groups of columns that do not apply to it."""
    cells = {"CHROM": record.chrom, "POS": record.pos, "ID": record.fields[2], "REF": record.ref, "ALT": outcome.alt}
    if not (effect := outcome.effect):
        return cells | {"REASON": outcome.reason}
    cells |= {"SYMBOL": outcome.locus.name, "STRAND": "+-"[outcome.locus.minus]}
    cells.update(zip(FIELDS, [*effect.scores, *(at - record.pos for at in effect.positions)], strict=True))
    cells.update(zip(SITE_FIELDS, chain(*((site.before, site.after) for site in effect.sites)), strict=True))
    if consequence := outcome.consequence:
        found = [
            consequence.event,
            _transcript_name(consequence),
            consequence.exon,
            consequence.bases,
            consequence.frame,
        ]
        if site := consequence.site:
            found += [exon_base(site.kind, outcome.locus.minus, site.offset) - record.pos, site.before, site.after]
        cells.update(zip_longest(CONSEQUENCE_FIELDS, found))
    return cells


def _transcript_name(consequence: Consequence) -> str:
    """The transcript's accession, without the prefix that Ensembl or NCBI gives it in GFF3."""
    return re.sub("^(transcript:|rna-)(?=.)", "", unquote(consequence.transcript.name))


def _in_info(cell: object) -> str:
    if isinstance(cell, str):
        return _RESERVED.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), cell)
    return "." if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)


VARIANT_FORMATS = {"vcf": vcf_lines, "tsv": tsv_lines}
