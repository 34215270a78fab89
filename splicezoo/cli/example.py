"""splicezoo example"""

from pathlib import Path

import click


@click.command("example", epilog="Example: splicezoo example demo")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace other files of the same names.")
def command(folder: Path, force: bool) -> None:
    """Write genome.fa and annotation.gtf, 1 Mb of Drosophila, into DIR."""
    import gzip

    from splicezoo.datasets import example
    from splicezoo.files import check_output, whole_file

    files = {folder / path.stem: gzip.decompress(path.read_bytes()) for path in (example.GENOME, example.ANNOTATION)}
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        check_output(path, replace=force or (path.is_file() and path.read_bytes() == content))
    for path, content in files.items():
        with whole_file(path) as scratch:
            scratch.write_bytes(content)
    click.echo(f"Wrote {' and '.join(map(str, files))}", err=True)
    click.echo(f"Source: {example.CREDIT}", err=True)
