"""Adapt `general` to each species that it has never seen, without its annotation, and score the result."""

import tempfile
import time
from pathlib import Path

import click
from accuracy import GENETIC_CODES, reports

import splicezoo


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--threads", type=int)
def main(data: Path, threads: int | None) -> None:
    click.echo("| species | rounds kept | site AP | intron F1 | gene F1 | seconds |\n" + "|---" * 6 + "|")
    for folder in sorted((data / "unseen").iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            started, code = time.perf_counter(), GENETIC_CODES.get(folder.name)
            model = splicezoo.adapt(folder / "genome.fa.gz", Path(scratch, "m.h5"), genetic_code=code, threads=threads)
            seconds, found = time.perf_counter() - started, reports(folder, model.path, threads)
        figures = found["sites"]["sites"]["ap"], found["introns"]["introns"]["f1"], found["genes"]["genes"]["f1"]
        cells = [folder.name, model.card.training["adaptation"]["kept_round"], *(f"{one:.3f}" for one in figures)]
        click.echo(f"| {' | '.join(map(str, cells))} | {seconds:.0f} |")


if __name__ == "__main__":
    main()
