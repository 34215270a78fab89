"""What a plugin can offer besides families."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from splicezoo.zoo.family import KerasModel, Options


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
    variant_network: Path | None = None
    """Another model file. Variants are then scored by the mean of both networks' log odds."""


@dataclass(frozen=True)
class OutsideModel:
    """A name for `--model` and `--from`, for weights that were trained elsewhere and that the user has."""

    name: str
    family: str
    options: Options
    """Those with which the family builds the network that the weights fit."""
    locate: Callable[[], Sequence[str | PathLike[str]]]
    """Gives the files of the weights, or raises a `FileNotFoundError` that says how to get them."""
    load: Callable[[KerasModel, list[Path]], None]
    """Gives a new network the weights in those files."""
    terms: str = ""
    """What limits their use. Every model that is made from them says so too."""
