"""The table of scored junctions."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_PLACE_COLUMNS = 5


def table_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    yield "\t".join(columns) + "\n"
    for row in rows:
        figures = ("NA" if value is None else f"{value:.5g}" for value in row[_PLACE_COLUMNS:])
        yield "\t".join([*map(str, row[:_PLACE_COLUMNS]), *figures]) + "\n"
