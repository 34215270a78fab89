"""Variants that come without a VCF: by name, as in chr19-11102787-G-A, or as the rows of a table."""

import os
import re
from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.names import some_of
from splicezoo.io.fields import whole_number
from splicezoo.io.vcf import Record


@runtime_checkable
class DataFrame(Protocol):
    """The part of a pandas table that is used here, so that pandas need not be imported."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


type Variants = PathLike | Iterable[str] | DataFrame
"""A VCF, one variant's name, several names, or a table."""

_NAME = re.compile(r"(\S+)[-:](\d[\d,]*)[-:]([ACGTUN]+)[-:>]([A-Z]+(?:,[A-Z]+)*)", re.IGNORECASE | re.ASCII)
_ATTEMPT = re.compile(r"[^/]*(?:[-:]\d[\d,]*[-:]?[ACGTN]+(?:[-:>][ACGTN]*)?|:\d[\d,]*|:[cgn]\.[^/]*)", re.IGNORECASE)
"""Matches a malformed variant, which should be reported as one and not as a missing file."""
_COLUMNS = {
    "CHROM": ("chrom", "#chrom", "chr", "chromosome", "contig", "seqid"),
    "POS": ("pos", "position"),
    "ID": ("id",),
    "REF": ("ref",),
    "ALT": ("alt",),
}


def records_or_path(variants: Variants) -> list[Record] | PathLike:
    """A string is a path if there is such a file, or if it does not look like a variant."""
    if isinstance(variants, os.PathLike):
        return variants
    if isinstance(variants, str):
        is_name = (_NAME.fullmatch(variants.strip()) or _ATTEMPT.fullmatch(variants)) and not os.path.exists(variants)
        return [_named(variants, 1)] if is_name else variants
    if isinstance(variants, DataFrame):
        return _rows(variants)
    return [_named(name, number) for number, name in enumerate(variants, 1)]


def _named(name: object, number: int) -> Record:
    found = _NAME.fullmatch(name.strip()) if isinstance(name, str) else None
    if not found or (position := whole_number(found[2])) is None:
        raise SpliceZooError(f"{name!r} is no variant; give CHROM-POS-REF-ALT, as in chr19-11102787-G-A, or one VCF")
    return Record(number, [found[1], str(position), ".", found[3], found[4], ".", ".", "."])


def _rows(table: DataFrame) -> list[Record]:
    given = [str(name).strip().lower() for name in table.columns]
    found = {}
    for column, names in _COLUMNS.items():
        if name := next((name for name in names if name in given), None):
            if given.count(name) > 1:
                raise SpliceZooError(f"the table of variants has {given.count(name)} columns named {name!r}")
            found[column] = list(map(_text, table[table.columns[given.index(name)]]))
        elif column != "ID":
            raise SpliceZooError(f"the table of variants has no column {column}; it has {some_of(given, 12) or 'none'}")
    found.setdefault("ID", [""] * len(found["POS"]))
    return [_row(number, *cells) for number, cells in enumerate(zip(*(found[c] for c in _COLUMNS), strict=True), 1)]


def _row(number: int, chrom: str, pos: str, name: str, ref: str, alt: str) -> Record:
    position = whole_number(pos)
    if position is None or not ref.isalpha() or len(chrom.split()) != 1 or len(alt.split()) != 1:
        raise SpliceZooError(
            f"row {number} of the table of variants: expected CHROM, POS, REF and ALT as in a VCF, "
            f"not {chrom!r}, {pos!r}, {ref!r} and {alt!r}"
        )
    return Record(number, [chrom, str(position), "_".join(name.split()) or ".", ref, alt, ".", ".", "."])


def _text(cell: object) -> str:
    """A missing cell is empty. pandas turns the whole numbers beside one into floats."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
    return "" if text in ("None", "nan", "<NA>") and not isinstance(cell, str) else text
