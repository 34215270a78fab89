"""Keeping a second run out of a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from splicezoo.errors import SpliceZooError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system's lock ends with its process, however that ends. Where there is none, a file stands in."""
    lock: BaseFileLock = FileLock(folder / ".lock", timeout=0)
    try:
        try:
            lock.acquire()
        except Timeout:
            raise
        except (OSError, NotImplementedError):  # as on some NFS
            lock = SoftFileLock(folder / ".running", timeout=0)
            lock.acquire()
    except Timeout as error:
        leftover = f", or delete {lock.lock_file} if it was killed" if isinstance(lock, SoftFileLock) else ""
        raise SpliceZooError(
            f"{folder}: another run is using this folder; choose another --out, or wait for it{leftover}"
        ) from error
    try:
        yield
    finally:
        lock.release()
