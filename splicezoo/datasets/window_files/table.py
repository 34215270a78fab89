"""Finding the sequence, the label, the split and the locus among a table's columns."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from splicezoo.datasets.window_files.records import DNA, Meaning, Record, meaning_of
from splicezoo.errors import SpliceZooError

Rows: TypeAlias = list[tuple[int, list[str]]]
"""Each with its line's number."""

_LABEL = re.compile("labels?|class|y|target")
_LOCUS = re.compile("(locus|gene|transcript|group)(id|name|symbol)?")
_SPLITS = re.compile("train|test|val|dev", re.IGNORECASE)
_UNKNOWN = {"na", "nan", "none", ".", "-"}


def table_records(header: list[str], rows: Rows, path: Path, named: Meaning) -> Iterator[Record]:
    first = rows[0][1]
    if ragged := next((number for number, cells in rows if len(cells) != len(first)), None):
        raise SpliceZooError(f"{path}, line {ragged}: expected {len(first)} columns, as on line {rows[0][0]}")
    names = [re.sub("[^a-z]", "", cell.lower()) for cell in header]
    if len(names) == len(first) - 1:  # a separator ends each row, or R has put the rows' names first
        names = ["", *names] if first[-1] else [*names, ""]
    names = names if len(names) == len(first) else [""] * len(first)
    values = [{cells[column] for _, cells in rows} for column in range(len(first))]
    sequence = max(range(len(first)), key=lambda column: (bool(DNA.fullmatch(first[column])), len(first[column])))
    splits = [column for column, some in enumerate(values) if all(map(_SPLITS.match, some)) and len(some) <= 4]
    loci = [column for column, name in enumerate(names) if _LOCUS.fullmatch(name) and column not in splits]
    labels = _label_columns(names, values, path)
    for number, cells in rows:
        meaning = named._replace(test=meaning_of(cells[splits[0]]).test) if splits else named
        for column in labels:
            if not (label := meaning_of(cells[column])).names_class:
                raise SpliceZooError(
                    f"{path}, line {number}: unknown label {cells[column]!r}; use donor, acceptor and none"
                )
            meaning = label.within(meaning)
        locus = cells[loci[0]] if loci and cells[loci[0]].lower() not in _UNKNOWN else ""
        yield Record(cells[sequence], meaning, locus, str(path), number)


def _label_columns(names: list[str], values: list[set[str]], path: Path) -> list[int]:
    """One, or a column of kinds and then one that tells true from false."""
    headed = [column for column, name in enumerate(names) if _LABEL.fullmatch(name)]
    likely = [
        column
        for column, some in enumerate(values)
        if column in headed
        or (1 < len({value.lower() for value in some}) <= 4 and any(meaning_of(v).names_class for v in some))
    ]
    kinds = [column for column in likely if all(meaning_of(value).kind for value in values[column])]
    others = [column for column in likely if column not in kinds]
    kinds, others = ([column for column in some if column in headed] or some for some in (kinds, others))
    if len(others) > 1 or len(kinds) > 1:
        listed = " and ".join(str(column + 1) for column in (others if len(others) > 1 else kinds))
        raise SpliceZooError(f"{path}: columns {listed} could each be the labels; head just one of them `label`")
    return kinds + others
