"""The fields of a row of BED or a similar table, as people type and export it."""

import csv
import re
from collections.abc import Container

from splicezoo.genome.names import plain_name

_FIRST_SEPARATOR = re.compile(r'(?:"[^"]*"|[^\s,;]*)\s*([,;]?)')
_MAX_DIGITS = 18
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3}){1,5}", re.ASCII)
_NUMERIC = re.compile(r"[-+.]?\d")
_COMMENT = re.compile("#.*|track|track .*=.*|browser( .*)?")


def split_row(line: str) -> list[str]:
    """The fields, or none if the row is empty. A row has one separator, so commas in its numbers and lists stay."""
    text = line.strip()
    if text.count("\t") >= 2:
        fields = text.split("\t")  # a name may hold spaces
        if "" in fields:
            fields = [field for field in fields if field]
    elif (found := _FIRST_SEPARATOR.match(text)) and found[1]:
        is_quoted = '"' in text and len(text) < csv.field_size_limit()
        fields = (
            next(csv.reader([text], delimiter=found[1], skipinitialspace=True)) if is_quoted else text.split(found[1])
        )
    else:
        fields = text.split()
    if '"' in text or " " in text or text.count("\t") == 1:
        fields = [field.strip('" \t') for field in fields]
    return fields if any(fields) else []


def whole_number(field: str) -> int | None:
    """It may have commas between its thousands."""
    if field.isdecimal():
        return int(field) if len(field) <= _MAX_DIGITS else None
    return int(field.replace(",", "")) if _THOUSANDS.fullmatch(field) else None


def is_comment(fields: list[str]) -> bool:
    return bool(_COMMENT.fullmatch(fields[0]))


def is_title(fields: list[str], contigs: Container[str]) -> bool:
    """Whether a row above the data may be skipped, given the plain names of the contigs.

    One that starts with a contig, or has two things like numbers after a name, is data with a mistake in it.
    """
    named = any(plain_name(name) in contigs for name in (fields[0], fields[0].split(":")[0]))
    return not named and sum(bool(_NUMERIC.match(field)) for field in fields[1:3]) < 2
