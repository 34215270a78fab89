"""Reading parts of a FASTA file by its .fai index, and noticing an index that does not fit."""

import os
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.files import PathLike, check_bgzf_end
from splicezoo.genome.bases import NOT_A_BASE, Bases, N, encode
from splicezoo.genome.genome import Genome

_PAGE = 1 << 16
"""Bases that are read and checked at a time."""
_PAGES_KEPT = 1024
_RECORDS_CHECKED_AT_ONCE = 200
_MAX_HEADER = 1 << 20


class UnusableIndexError(Exception):
    """The message says why."""


class IndexedGenome(Genome):
    """The index is never trusted, and never written.

    A record must lie exactly between its header and the next, and the lines that are read must have the index's
    width. A sample of the records is checked on opening, and every other one when it is first read. If a check fails
    that late, `read_whole` is told why, and its genome takes over.
    """

    def __init__(self, path: PathLike, read_whole: Callable[[str], Genome]) -> None:
        self.path, self._read_whole = path, read_whole
        self._whole: Genome | None = None
        self._checked: set[str] = set()
        self._page = lru_cache(_PAGES_KEPT)(self._read_page)
        self._faidx = _open_index(path)
        self._records = list(self._faidx.index.items())
        self._numbers = {name: number for number, (name, _) in enumerate(self._records)}
        self.lengths = {name: record.rlen for name, record in self._records}
        try:
            with _failures_blame_the_index():
                _require(any(self.lengths.values()), "it lists no sequence")
                for name, _ in [
                    *self._records[:: len(self._records) // _RECORDS_CHECKED_AT_ONCE + 1],
                    self._records[-1],
                ]:
                    self._check_record(name)
        except UnusableIndexError:
            self.close()
            raise

    def read(self, name: str, start: int, end: int) -> Bases:
        if self._whole is None:
            first = start // _PAGE
            numbers = range(first, -(-min(end, self.lengths[name]) // _PAGE))
            try:
                pages = [self._page(name, number) for number in numbers]
            except UnusableIndexError as error:
                return self._fall_back(str(error)).read(name, start, end)
            joined = pages[0] if len(pages) == 1 else np.concatenate([np.empty(0, np.uint8), *pages])
            return joined[start - first * _PAGE : end - first * _PAGE]
        return self._whole.read(name, start, end)

    @cached_property
    def has_upper_case(self) -> bool:
        return any(
            self.read(name, start, min(start + _PAGE, length)).min() < N
            for name, length in self.lengths.items()
            for start in range(0, length, _PAGE)
        )

    def close(self) -> None:
        self._page.cache_clear()
        self._faidx.close()
        if self._whole is not None:
            self._whole.close()

    def _fall_back(self, reason: str) -> Genome:
        self._whole = self._read_whole(reason)
        if list(self._whole.lengths.items()) != list(self.lengths.items()):  # earlier results used these lengths
            raise SpliceZooError(f"{self.path}.fai: {reason}; delete it, or run samtools faidx again")
        return self._whole

    def _read_page(self, name: str, number: int) -> Bases:
        start, end = number * _PAGE, min((number + 1) * _PAGE, self.lengths[name])
        width = self._faidx.index[name].lenc
        with _failures_blame_the_index():
            self._check_record(name)
            text, _ = self._faidx.from_file(name, start + 1, end, internals=True)  # with its line ends
            first, *rest = text.split()
            bases = encode("".join([first, *rest]), keep_case=True)
            even = len(first) == min(width - start % width, end - start) and set(map(len, rest[:-1])) <= {width}
            _require(even and len(bases) == end - start, f"the lines of {name} are not as it says")
            _require(bases.max() != NOT_A_BASE, f"{name} has other characters where it says that bases are")
        return bases

    def _check_record(self, name: str) -> None:
        if name not in self._checked:
            self._check_gap(self._numbers[name])
            self._check_gap(self._numbers[name] + 1)
            self._checked.add(name)

    def _check_gap(self, number: int) -> None:
        """Between a record and the one before it lies only its header. After the last record lies nothing."""
        before = self._records[number - 1][1] if number else None
        start = _end_of(before) if before is not None else 0
        if before is not None and before.rlen:
            _require(self._bytes(start - 1, 1).strip(), f"{self._records[number - 1][0]} is shorter than it says")
        if number == len(self._records):
            _require(not self._bytes(start, _MAX_HEADER).strip(), "the file goes on after its last record")
            return
        name, record = self._records[number]
        _require(0 < record.offset - start < _MAX_HEADER, f"{name} does not start where it says")
        gap = self._bytes(start, record.offset - start).decode("utf-8-sig", "replace")
        blank, _, header = gap.partition(">")
        fits = not blank.strip() and header.split()[:1] == [name] and header.endswith("\n")
        _require(fits and len(header.strip().splitlines()) == 1, f"{name} does not start where it says")

    def _bytes(self, offset: int, size: int) -> bytes:
        """Read at an offset of the uncompressed file."""
        if blocks := getattr(self._faidx, "gzi_index", None):
            from Bio.bgzf import make_virtual_offset

            block = blocks[bisect_right(blocks, offset, key=lambda one: one.ustart) - 1]
            offset = make_virtual_offset(block.cstart, offset - block.ustart)
        self._faidx.file.seek(offset)
        return bytes(self._faidx.file.read(size))


def has_index(path: PathLike) -> bool:
    return os.path.isfile(path) and os.path.isfile(f"{os.fspath(path)}.fai")


def _open_index(path: PathLike) -> Any:
    from pyfaidx import Faidx

    name = os.fspath(path)
    indexes = [f"{name}.fai", *[f"{name}.gzi"] * name.lower().endswith((".gz", ".bgz"))]
    with _failures_blame_the_index(), warnings.catch_warnings(action="ignore"):
        _require(os.path.exists(indexes[-1]), "a compressed file needs bgzip, and a .gzi too")
        # An edit that moves no header would pass the other checks. Some copies keep only whole seconds.
        _require(min(map(os.path.getmtime, indexes)) >= int(os.path.getmtime(name)), "it is older than the file")
        with open(name, "rb") as file:
            check_bgzf_end(file)
        return Faidx(name, build_index=False, rebuild=False)


def _end_of(record: Any) -> int:
    """The offset that follows its last base."""
    lines, column = divmod(record.rlen - 1, record.lenc) if record.rlen else (0, -1)
    return int(record.offset + lines * record.lenb + column + 1)


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise UnusableIndexError(reason)


@contextmanager
def _failures_blame_the_index() -> Iterator[None]:
    """Wrong offsets make the libraries fail in many ways. If the file is at fault, reading it whole will say so."""
    try:
        yield
    except UnusableIndexError, MemoryError:
        raise
    except Exception as error:
        raise UnusableIndexError(f"it does not fit the file ({one_line(error)})") from error
