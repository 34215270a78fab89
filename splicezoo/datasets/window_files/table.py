"""The records of a table."""

from collections.abc import Iterator
from pathlib import Path

from splicezoo.datasets.window_files.columns import ROLES, SPLITS, Columns, find_columns
from splicezoo.datasets.window_files.records import Meaning, Record, meaning_of
from splicezoo.errors import SpliceZooError
from splicezoo.progress import Progress

type Rows = list[tuple[int, list[str]]]
"""Each with its line's number."""

_UNKNOWN = {"na", "nan", "none", ".", "-"}


def table_records(
    header: list[str], rows: Rows, path: Path, named: Meaning, columns: Columns, progress: Progress
) -> Iterator[Record]:
    first = rows[0][1]
    if ragged := next((number for number, cells in rows if len(cells) != len(first)), None):
        raise SpliceZooError(f"{path}, line {ragged}: expected {len(first)} columns, as on line {rows[0][0]}")
    if len(header) == len(first) - 1:  # a separator ends each row, or R has put the rows' names first
        header = ["", *header] if first[-1] else [*header, ""]
    header = header if len(header) == len(first) else [""] * len(first)
    found = find_columns(header, [cells for _, cells in rows], columns, path)
    if len(first) > 2 and found.keys() - columns.keys():
        taken = ", ".join(f"{role}={header[found[role]] or found[role] + 1}" for role in ROLES if role in found)
        progress.note(f"{path}: its columns are read as {taken}; --columns names others")
    for number, cells in rows:
        row, meaning = {role: cells[column] for role, column in found.items()}, named
        if "split" in row:
            if not SPLITS.match(row["split"]):
                raise SpliceZooError(f"{path}, line {number}: unknown split {row['split']!r}; use train and test")
            meaning = named._replace(test=meaning_of(row["split"]).test)
        for word in (row[role] for role in ("kind", "label") if role in row):
            if not (label := meaning_of(word)).names_class:
                raise SpliceZooError(f"{path}, line {number}: unknown label {word!r}; use donor, acceptor and none")
            meaning = label.within(meaning)
        locus = row.get("locus", "")
        yield Record(row["sequence"], meaning, "" if locus.lower() in _UNKNOWN else locus, str(path), number)
