"""Keeping a second run out of a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from splicezoo.errors import SpliceZooError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """An OS lock is released even if its process is killed. A file system without such locks gets a marker file."""
    lock: BaseFileLock = FileLock(folder / ".lock", timeout=0)
    try:
        try:
            lock.acquire()
        except Timeout:
            raise
        except OSError, NotImplementedError:  # as on some NFS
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
