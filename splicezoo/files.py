"""Opening users' files, and writing ours whole or not at all."""

import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TypeAlias, cast

from xopen import xopen

from splicezoo.errors import SpliceZooError

PathLike: TypeAlias = str | os.PathLike[str]
MAX_LINE = 100_000_000
"""Room for a VCF of some million samples."""
_BLOCK = 1 << 16


class TextFile:
    """It refuses what is plainly no text, before that can fill the memory."""

    def __init__(self, handle: IO[str], path: PathLike) -> None:
        self._handle, self._path = handle, path

    def __iter__(self) -> Iterator[str]:
        while line := self._checked(self._handle.readline(_BLOCK)):
            yield line if line[-1] == "\n" else line + self._rest_of_line(MAX_LINE)

    def blocks(self, max_line: int = MAX_LINE) -> Iterator[str]:
        """Many whole lines at a time."""
        while block := self.read(_BLOCK):
            yield block + self._rest_of_line(max_line)

    def read(self, size: int = _BLOCK) -> str:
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
def read_text(path: PathLike) -> Iterator[TextFile]:
    """Open a text file, compressed or not. `-` is standard input."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", errors="replace", threads=0) as handle:
            yield TextFile(handle, path)
    except OSError as error:
        raise SpliceZooError(f"{path}: {error.strerror or error}") from error
    except Exception as error:
        # Each decompressor has its own error class, and xopen picks among those that are installed.
        if not isinstance(error, EOFError) and not re.search("zlib|gzip|lzma|zstd", type(error).__module__):
            raise
        raise SpliceZooError(f"{path}: the compressed file is cut off or damaged ({error})") from error


@contextmanager
def write_text(path: PathLike, seekable: bool = False) -> Iterator[IO[str]]:
    """Open a file that appears whole or not at all, compressed if its name says so. `-` is standard output.

    With `seekable`, gzip is written in the blocks that tabix needs.
    """
    if is_stdout(path):
        yield sys.stdout
        sys.stdout.flush()
        return
    with whole_file(path) as scratch:
        if seekable and scratch.suffix in (".gz", ".bgz"):
            from Bio.bgzf import BgzfWriter

            with BgzfWriter(scratch, "wb") as blocks:
                yield cast(IO[str], SimpleNamespace(write=lambda text: blocks.write(text.encode())))
        else:
            with xopen(scratch, "wt", newline="\n", threads=0) as handle:
                yield handle


def is_stdout(path: PathLike) -> bool:
    return path in ("-", "/dev/stdout", "/dev/fd/1")  # opening these again would empty an appended file


def check_outputs(paths: Iterable[PathLike], inputs: Sequence[PathLike | None]) -> None:
    taken = set()
    for path in paths:
        if (place := "-" if is_stdout(path) else os.path.realpath(path)) in taken:
            raise SpliceZooError(f"{path}: is named for two outputs")
        if place != os.devnull:
            taken.add(place)
        if not is_stdout(path):
            check_output(path, inputs)


def check_output(path: PathLike, inputs: Iterable[object] = (), *, replace: bool = True) -> None:
    """Refuse an output that could not be written or would destroy something, before any work is done."""
    target = Path(path)
    files = ["/dev/stdin" if source == "-" else source for source in inputs if isinstance(source, str | os.PathLike)]
    if target.is_dir():
        raise SpliceZooError(f"{path}: is a folder; give the name of a file")
    if not target.exists():
        if not target.parent.is_dir():
            raise SpliceZooError(f"{path}: the folder {target.parent} does not exist")
        if not os.access(target.parent, os.W_OK):
            raise SpliceZooError(f"{path}: the folder {target.parent} is not writable")
    elif any(os.path.exists(source) and target.samefile(source) for source in files):
        raise SpliceZooError(f"{path}: is also an input; choose another name for the output")
    elif not replace:
        raise SpliceZooError(f"{path}: already exists; pass --force to replace it")


@contextmanager
def whole_file(path: PathLike, suffix: str = "") -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)  # a pipe or a device, which renaming would destroy
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".partial-{secrets.token_hex(4)}{suffix or target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
