"""Opening users' text files, and refusing those that are cut off or are not text."""

import io
import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO, Any

from xopen import xopen

from splicezoo.errors import SpliceZooError
from splicezoo.files.paths import PathLike

MAX_LINE = 100_000_000
"""Room for a VCF of some million samples."""
_BLOCK = 1 << 16
_BOM = "\ufeff"
_BGZF_START = re.compile(rb"\x1f\x8b\x08\x04.{8}BC", re.DOTALL)
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
"""The empty block with which the SAM specification ends a BGZF file."""
_BINARY_FORMATS = {
    rb"BAM\x01": "BAM, which holds alignments; extract its junctions first, as with regtools",
    rb"CRAM[\x01-\x04]": "CRAM, which holds alignments; extract its junctions first, as with regtools",
    rb"BCF[\x02\x04]": "BCF; convert it with bcftools view",
    rb"\x43\x27\x41\x1a|\x1a\x41\x27\x43": "2bit; convert it with twoBitToFa",
    rb"\x26\xfc\x8f\x88": "bigWig; convert it with bigWigToBedGraph",
    rb"\xeb\xf2\x89\x87": "bigBed; convert it with bigBedToBed",
    rb"PK\x03\x04": "a zip archive or a spreadsheet; unpack it, or export it as text",
    rb".{257}ustar[\x00 ]": "a tar archive; unpack it",
    rb"\x89HDF": "HDF5, as a model is; are the arguments swapped?",
}


class TextFile:
    """An open text file that refuses binary data and endless lines before they can fill the memory."""

    def __init__(self, handle: IO[str], path: PathLike) -> None:
        self._handle, self._path = handle, path

    def __iter__(self) -> Iterator[str]:
        # Files that were joined with cat have byte-order marks further on too.
        while line := self._checked(self._handle.readline(_BLOCK)).removeprefix(_BOM):
            yield line if line[-1] == "\n" else line + self._rest_of_line(MAX_LINE)

    def blocks(self, max_line: int = MAX_LINE) -> Iterator[str]:
        """Many whole lines at a time."""
        while block := self.read().removeprefix(_BOM):
            yield (block + self._rest_of_line(max_line)).replace("\n" + _BOM, "\n")

    def read(self, size: int = _BLOCK) -> str:
        """pandas reads a table through this."""
        return self._checked(self._handle.read(size))

    def _rest_of_line(self, limit: int) -> str:
        if len(rest := self._handle.readline(limit)) == limit:
            raise SpliceZooError(f"{self._path}: it has a line of more than {limit:,} characters")
        return rest

    def _checked(self, text: str) -> str:
        if "\0" in text:
            raise SpliceZooError(f"{self._path}: this is a binary or UTF-16 file; save it as UTF-8 text")
        return text


@contextmanager
def read_text(path: PathLike, verbatim: bool = False) -> Iterator[TextFile]:
    """Open a text file, compressed or not. `-` is standard input.

    With `verbatim`, bytes that are not UTF-8 are kept, so that `write_text` gives them back.
    """
    errors = "surrogateescape" if verbatim else "replace"
    try:
        with (
            open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file,
            io.BufferedReader(_EndChecked(file)) as checked,
            xopen(checked, "rt", encoding="utf-8-sig", errors=errors, threads=0) as handle,
        ):
            _refuse_binary_format(handle.buffer, path)
            yield TextFile(handle, path)
    except OSError as error:
        raise SpliceZooError(f"{path}: {error.strerror or error}") from error
    except Exception as error:
        # Each decompressor has its own error class, and xopen picks among those that are installed.
        if not isinstance(error, EOFError) and not re.search("zlib|gzip|lzma|zstd", type(error).__module__):
            raise
        raise SpliceZooError(f"{path}: the compressed file is cut off or damaged ({error})") from error


def lines_of(path: PathLike, verbatim: bool = False) -> Generator[str]:
    """Yield a file's lines. Unlike `read_text`, this does not blame the file for an error in the caller's code."""
    with read_text(path, verbatim) as handle:
        yield from handle


def check_bgzf_end(file: IO[bytes]) -> None:
    """Raise EOFError if this seekable file is BGZF, and is cut off. Its position is kept."""
    start = file.tell()
    head = file.read(len(_BGZF_END))
    if _BGZF_START.match(head):
        file.seek(-len(head), os.SEEK_END)
        _check_ends(head, file.read())
    file.seek(start)


def _check_ends(head: bytes, tail: bytes) -> None:
    """BGZF that is cut between two blocks is still valid gzip, so only the missing end block shows the cut."""
    if _BGZF_START.match(head) and tail != _BGZF_END:
        raise EOFError("it lacks BGZF's end block")


class _EndChecked(io.RawIOBase):
    """Checks for BGZF's end block: at once in a file, and on reaching the end of a pipe."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._head, self._tail = file, b"", b""
        if file.seekable():
            check_bgzf_end(file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, size = self._file.read(len(buffer)), len(_BGZF_END)
        self._head, self._tail = self._head or data[:size], (self._tail + data[-size:])[-size:]
        if not data:
            _check_ends(self._head, self._tail)
        buffer[: len(data)] = data
        return len(data)


def _refuse_binary_format(decompressed: Any, path: PathLike) -> None:
    head = decompressed.peek(512)
    for magic, advice in _BINARY_FORMATS.items():
        if re.match(magic, head, re.DOTALL) and b"\0" in head:
            raise SpliceZooError(f"{path}: this is {advice}")
