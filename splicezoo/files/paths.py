"""The names that stand for files and streams."""

import os

type PathLike = str | os.PathLike[str]


def is_stdout(path: PathLike) -> bool:
    """These names are never opened as files, which would truncate a file that the shell is appending to."""
    return os.fspath(path) in ("-", "/dev/stdout", "/dev/fd/1")


def is_stream(path: PathLike) -> bool:
    """Standard output, a pipe or a device, which is written to and never replaced."""
    return is_stdout(path) or (os.path.exists(path) and not os.path.isfile(path))
