"""splicezoo example"""

from pathlib import Path

import click

import splicezoo


@click.command("example", epilog="Example: splicezoo example demo")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace other files of the same names.")
def command(folder: Path, force: bool) -> None:
    """Write genome.fa and annotation.gtf, 1 Mb of Drosophila, into DIR."""
    from splicezoo.datasets import example

    files = splicezoo.write_example(folder, force=force)
    click.echo(f"Wrote {' and '.join(map(str, files))}", err=True)
    click.echo(f"Source: {example.CREDIT}", err=True)
