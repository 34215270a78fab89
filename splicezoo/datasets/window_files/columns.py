"""Which column of a table holds what: as the user names them, or else as their contents suggest."""

import re
from collections.abc import Mapping
from pathlib import Path

from splicezoo.datasets.window_files.records import DNA, meaning_of
from splicezoo.errors import SpliceZooError, did_you_mean

type Columns = Mapping[str, str | int | None]
"""For some of the `ROLES`: a heading, a number that counts from 1, or None if no column has that role."""

ROLES = ("sequence", "kind", "label", "split", "locus")
SPLITS = re.compile("train|test|val|dev", re.IGNORECASE)
_LABEL = re.compile("labels?|class|y|target")
_LOCUS = re.compile("(locus|gene|transcript|group)(id|name|symbol)?")


def check_roles(named: Columns) -> None:
    for role, column in named.items():
        if role not in ROLES:
            raise SpliceZooError(f"columns: no role {role!r}{did_you_mean(str(role), ROLES)}")
        if column is None and role == "sequence":
            raise SpliceZooError("columns: the sequence needs a column")


def find_columns(header: list[str], rows: list[list[str]], named: Columns, path: Path) -> dict[str, int]:
    """The column of each role that the table has. `header` has a heading, perhaps empty, for each column."""
    found = {role: _named_column(column, header, path) for role, column in named.items() if column is not None}
    if len(set(found.values())) < len(found):
        raise SpliceZooError(f"{path}: --columns gives one column two roles")
    names = [re.sub("[^a-z]", "", heading.lower()) for heading in header]
    free = {column: {cells[column] for cells in rows} for column in range(len(header)) if column not in found.values()}
    sequences = sorted(free, key=lambda c: (bool(DNA.fullmatch(rows[0][c])), len(rows[0][c])), reverse=True)
    splits = [column for column, some in free.items() if all(map(SPLITS.match, some)) and len(some) <= 4]
    loci = [column for column in free if _LOCUS.fullmatch(names[column]) and column not in splits]
    kinds, labels = _label_columns(names, free)
    for role, likely in zip(ROLES, (sequences, kinds, labels, splits, loci), strict=True):
        if likely and role not in named:
            if len(likely) > 1 and role in ("kind", "label"):
                listed = " and ".join(str(column + 1) for column in likely)
                advice = f"name one, as in --columns {role}={likely[0] + 1}"
                raise SpliceZooError(f"{path}: columns {listed} could each be the {role}s; {advice}")
            found[role] = likely[0]
    if "sequence" not in found:
        raise SpliceZooError(f"{path}: --columns leaves no column for the sequence")
    return found


def _named_column(column: str | int, header: list[str], path: Path) -> int:
    """A number means a position even where the headings are numbers, as pandas writes them."""
    text = str(column).strip()
    if text.isdecimal():
        found = [int(text) - 1] * (0 < int(text) <= len(header))
    else:
        found = [number for number, heading in enumerate(header) if heading == text]
        found = found or [number for number, heading in enumerate(header) if heading.lower() == text.lower()]
    if len(found) != 1:
        own = ", ".join(f"{number} {heading}".strip() for number, heading in enumerate(header[:20], 1))
        raise SpliceZooError(f"{path}: it has {'more than one' if found else 'no'} column {text!r}; it has {own}")
    return found[0]


def _label_columns(names: list[str], values: dict[int, set[str]]) -> tuple[list[int], list[int]]:
    """Return the likely columns of site kinds, and those of labels. A heading such as `label` outranks the contents."""
    headed = [column for column in values if _LABEL.fullmatch(names[column])]
    likely = [
        column
        for column, some in values.items()
        if column in headed
        or (1 < len({value.lower() for value in some}) <= 4 and any(meaning_of(v).names_class for v in some))
    ]
    kinds = [column for column in likely if all(meaning_of(value).kind for value in values[column])]
    others = [column for column in likely if column not in kinds]
    kinds, others = ([column for column in some if column in headed] or some for some in (kinds, others))
    return kinds, others
