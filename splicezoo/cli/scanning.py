"""What the commands that take a model over a genome have in common."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splicezoo.cli.display import Reporter
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.engine import Hardware

if TYPE_CHECKING:
    from splicezoo.files import PathLike
    from splicezoo.prediction.sweep import Sweep

_SUFFIXES = {
    ".bed": "bed",
    ".gtf": "gtf",
    ".spsc": "spsc",
    ".bedgraph": "bedgraph",
    ".bw": "bigwig",
    ".bigwig": "bigwig",
}


def format_for(output: str, formats: Iterable[str]) -> str:
    """The one that the file's name stands for, or else GFF3."""
    named = _SUFFIXES.get(Path(output.lower().removesuffix(".gz")).suffix, "")
    return named if named in formats else "gff3"


@contextmanager
def sweep_of(
    fasta: str, model: str, regions: str | None, outputs: Iterable["PathLike"], hardware: dict[str, Any]
) -> Iterator["Sweep"]:
    """Check every file, then load the model. Afterwards, say what was scanned."""
    from splicezoo.files import check_outputs
    from splicezoo.genome.fasta import Genome
    from splicezoo.genome.regions import read_regions
    from splicezoo.zoo.model import open_model

    started, opened = time.monotonic(), open_model(model)
    check_outputs(outputs, [fasta, regions, opened.path])
    with Reporter() as reporter, Genome(fasta) as genome:
        wanted = read_regions(regions, genome.lengths, reporter) if regions else None

        from splicezoo.prediction.sweep import Sweep

        sweep = Sweep(genome, opened, Hardware(**hardware), wanted, reporter)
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
