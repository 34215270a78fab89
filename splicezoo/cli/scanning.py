"""What the commands that take a model over a genome have in common."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicezoo.api.settings import Running
from splicezoo.zoo.bundled import DEFAULT_MODEL

if TYPE_CHECKING:
    from splicezoo.files import PathLike
    from splicezoo.scan.sweep import Sweep

_SUFFIXES = {"bw": "bigwig", "tsv": "sites"}


def format_for(output: str, formats: Sequence[str]) -> str:
    """The one that the file's name stands for, or else the first."""
    suffix = Path(output.lower().removesuffix(".gz")).suffix[1:]
    return next((name for name in (suffix, _SUFFIXES.get(suffix)) if name and name in formats), formats[0])


@contextmanager
def sweep_of(
    fasta: str,
    model: str,
    regions: str | None,
    outputs: Iterable["PathLike"],
    hardware: Running,
    *more_inputs: str | None,
) -> Iterator["Sweep"]:
    """Check every file, then load the model. Afterwards, say what was scanned."""
    started = time.monotonic()

    from splicezoo.api.scanning import open_sweep
    from splicezoo.files import check_outputs
    from splicezoo.zoo.model import load_model

    opened = load_model(model)
    check_outputs(outputs, [fasta, regions, opened.path, *more_inputs])
    with open_sweep(fasta, opened, regions, {**hardware, "progress": True}) as sweep:
        yield sweep
    click.echo(
        f"Scanned {sweep.bases:,} bases on both strands in {time.monotonic() - started:.1f} s "
        f"with {opened.name} ({opened.card.family}, {sweep.description}).",
        err=True,
    )
    if model == DEFAULT_MODEL:
        click.echo(
            "For a better fit, pick a species with --model (see `splicezoo list`), or make a model with "
            "`splicezoo adapt` (no annotation needed) or `splicezoo train`.",
            err=True,
        )
