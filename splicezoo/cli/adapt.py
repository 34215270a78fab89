"""splicezoo adapt"""

from typing import Any

import click

from splicezoo.cli import options
from splicezoo.cli.display import Reporter
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.engine import Hardware


@click.command("adapt", epilog="Example: splicezoo adapt genome.fa --junctions SJ.out.tab -o mine.h5")
@click.argument("fasta", metavar="GENOME")
@click.option("-o", "--output", metavar="MODEL.h5", required=True)
@click.option("--from", "parent", metavar="MODEL", default=DEFAULT_MODEL, show_default=True, help="The starting model.")
@click.option("--junctions", metavar="FILE", help="Introns known from RNA-seq: BED, GFF3, GTF or STAR's SJ.out.tab.")
@options.exclude
@options.seed
@click.option("--force", is_flag=True, help="Replace an existing model.")
@options.threads
@options.device
def command(
    fasta: str,
    output: str,
    parent: str,
    junctions: str | None,
    exclude: str | None,
    seed: int,
    force: bool,
    **hardware: Any,
) -> None:
    """Fit a model to GENOME without an annotation, by training it on its own soundest genes."""
    from splicezoo.files import check_output, read_text
    from splicezoo.genome.fasta import Genome
    from splicezoo.genome.junctions import read_junctions
    from splicezoo.genome.regions import read_regions
    from splicezoo.training.adaptation.rounds import Adaptation
    from splicezoo.zoo.model import open_model

    start = open_model(parent)
    check_output(output, [fasta, junctions, exclude, start.path], replace=force)
    with Reporter() as reporter, Genome(fasta) as genome:
        excluded, given = read_regions(exclude, genome.lengths, reporter) if exclude else {}, []
        if junctions:
            with read_text(junctions) as handle:
                given = list(read_junctions(handle, junctions, genome, reporter).owners)
        adapted = Adaptation(genome, start, excluded, given, seed, reporter).run(Hardware(**hardware))
    adapted.save(output)
    click.echo(f"Saved {output}: {adapted.record['outcome']}.", err=True)
