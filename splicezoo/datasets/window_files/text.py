"""One file of windows: FASTA, a table, or a window a line with the labels in a file beside it."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from splicezoo.datasets.window_files.records import Meaning, Record, meaning_of
from splicezoo.errors import SpliceZooError
from splicezoo.files import read_text

_Rows: TypeAlias = list[tuple[int, list[str]]]

_DNA = re.compile(r"(?=.*[ACGT]{4})[ACGTUNRYSWKMBDHVX-]{8,}", re.IGNORECASE)
_LABEL_HEADERS = {"label", "labels", "class", "y", "target", "type", "kind"}
_SPLIT_HEADERS = {"split", "set", "subset", "partition"}
_LOCUS_HEADERS = {"locus", "gene", "gene_id", "group"}


def read_records(path: Path) -> list[Record]:
    """Nothing, if the file holds no windows."""
    lines, named = _lines(path), meaning_of(path.name)
    if any(line.startswith(">") for _, line in lines[:5]):
        return list(_fasta(lines, path, named))
    first = next((index for index, (_, line) in enumerate(lines) if any(map(_DNA.fullmatch, _words(line)))), None)
    if first is None:
        return []
    separator = next((mark for mark in "\t;," if mark in lines[first][1]), " ")
    cells = csv.reader((line for _, line in lines[max(first - 1, 0) :]), delimiter=separator, skipinitialspace=True)
    try:
        rows = [
            (n, [cell.strip() for cell in row]) for (n, _), row in zip(lines[max(first - 1, 0) :], cells, strict=False)
        ]
    except csv.Error as error:
        raise SpliceZooError(f"{path}: {error}") from error
    header = [cell.lower() for cell in rows.pop(0)[1]] if first else []
    if len(rows[0][1]) == 1 and (beside := labels_file(path)):
        rows, header = _with_labels(rows, path, beside), ["sequence", "label"]
    return list(_table(header, rows, path, named))


def labels_file(path: Path) -> Path | None:
    """`x_seq.txt` goes with `x_label.txt`."""
    for word in ("label", "labels", "Label", "Labels"):
        other = path.with_name(re.sub("seq(uence)?s?", word, path.name, flags=re.IGNORECASE))
        if other != path and other.is_file():
            return other
    return None


def _lines(path: Path) -> list[tuple[int, str]]:
    with read_text(path) as handle:
        return [(number, line.strip(" \r\n")) for number, line in enumerate(handle, 1) if line.strip(' \t\r\n,;"')]


def _words(line: str) -> list[str]:
    return re.split(r'[\s,;"]+', line)


def _fasta(lines: list[tuple[int, str]], path: Path, named: Meaning) -> Iterator[Record]:
    """Unlike a genome's, these records need no names."""
    headers = [index for index, (_, line) in enumerate(lines) if line.startswith(">")]
    for start, end in zip(headers, [*headers[1:], len(lines)], strict=True):
        letters = "".join("".join(line.split()) for _, line in lines[start + 1 : end] if line[0] != ";")
        yield Record(letters, named, "", str(path), lines[start][0])


def _with_labels(rows: _Rows, path: Path, beside: Path) -> _Rows:
    labels = [line.strip() for _, line in _lines(beside)]
    labels = labels[next((index for index, label in enumerate(labels) if meaning_of(label).names_class), 0) :]
    if len(labels) != len(rows):
        raise SpliceZooError(f"{beside}: it has {len(labels):,} labels for the {len(rows):,} windows of {path.name}")
    return [(number, [*cells, label]) for (number, cells), label in zip(rows, labels, strict=True)]


def _table(header: list[str], rows: _Rows, path: Path, named: Meaning) -> Iterator[Record]:
    first = rows[0][1]
    header = header if len(header) == len(first) else [""] * len(first)
    if ragged := next((number for number, cells in rows if len(cells) != len(first)), None):
        raise SpliceZooError(f"{path}, line {ragged}: expected {len(first)} columns, as on line {rows[0][0]}")
    sequence = max(range(len(first)), key=lambda column: (bool(_DNA.fullmatch(first[column])), len(first[column])))
    labels = _label_columns(header, rows, path)
    splits = [column for column, name in enumerate(header) if name in _SPLIT_HEADERS]
    loci = [column for column, name in enumerate(header) if name in _LOCUS_HEADERS]
    for number, cells in rows:
        meaning = named._replace(test=named.test or any(meaning_of(cells[column]).test for column in splits))
        for column in labels:
            if not (label := meaning_of(cells[column])).names_class:
                raise SpliceZooError(
                    f"{path}, line {number}: unknown label {cells[column]!r}; use donor, acceptor and none"
                )
            meaning = label.within(meaning)
        yield Record(cells[sequence], meaning, cells[loci[0]] if loci else "", str(path), number)


def _label_columns(header: list[str], rows: _Rows, path: Path) -> list[int]:
    """One, or a column of kinds and then one that tells true from false."""

    def meanings(column: int) -> set[Meaning]:
        return {meaning_of(value) for value in {cells[column] for _, cells in rows}}

    def looks_like_labels(column: int) -> bool:
        values = {cells[column].lower() for _, cells in rows}
        return 1 < len(values) <= 4 and any(meaning_of(value).names_class for value in values)

    columns = [column for column, name in enumerate(header) if name in _LABEL_HEADERS]
    columns = columns or list(filter(looks_like_labels, range(len(header))))
    kinds = [column for column in columns if all(meaning.kind for meaning in meanings(column))]
    if len(others := [column for column in columns if column not in kinds]) > 1 or len(kinds) > 1:
        listed = " and ".join(str(column + 1) for column in columns)
        raise SpliceZooError(f"{path}: columns {listed} could each be the labels; head just one of them `label`")
    return kinds + others
