"""What a plugin can offer besides families."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple


class GenomeFiles(NamedTuple):
    fasta: str | PathLike[str]
    annotation: str | PathLike[str] | None = None
    exclude: str | PathLike[str] | None = None


@dataclass(frozen=True)
class NamedDataset:
    """A name for `evaluate --dataset`."""

    name: str
    summary: str
    locate: Callable[[], Path | GenomeFiles]
    """Gives a file or folder of windows, or a genome's files. It is called only on use, so it may download them."""


@dataclass(frozen=True)
class PretrainedModel:
    """A name for `--model` and `--from`."""

    name: str
    path: Path
