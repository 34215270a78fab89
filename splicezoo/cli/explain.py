"""splicezoo explain"""

from typing import Any

import click

import splicezoo
from splicezoo.cli import options
from splicezoo.tasks.variants.limits import DEFAULT_FLANK, MAX_FLANK


@click.command("explain", epilog="Example: splicezoo explain genome.fa chr1:1500:+:donor --logo site.png")
@click.argument("fasta", metavar="GENOME", type=options.FILE)
@click.argument("site")
@options.model
@click.option(
    "--flank", type=click.IntRange(1, MAX_FLANK), default=DEFAULT_FLANK, show_default=True, help="Bases on each side."
)
@click.option("--logo", metavar="FILE", type=options.FILE, help="Also draw a sequence logo, as .png, .svg or .pdf.")
@options.output
@options.threads
@options.device
def command(fasta: str, site: str, model: str, logo: str | None, output: str, **settings: Any) -> None:
    """Show what every substitution around SITE does to its score.

    SITE is NAME:OFFSET[:STRAND][:KIND], where OFFSET counts the bases before the junction, as in `--format sites`.
    """
    from splicezoo.files import check_outputs, write_text

    opened = splicezoo.load_model(model)
    check_outputs(filter(None, [output, logo]), [fasta, opened.path])
    table = splicezoo.explain(fasta, site, opened, logo=logo, progress=True, **settings)
    with write_text(output) as out:
        table.to_csv(out, sep="\t", index=False, float_format="%.4g", lineterminator="\n")
    click.echo(f"{table.attrs['site']} has probability {table.attrs['probability']:.3g} with {opened.name}.", err=True)
