"""splicezoo train"""

from typing import Any

import click

from splicezoo.cli import options
from splicezoo.cli.display import Reporter, print_accuracy
from splicezoo.zoo.engine import Hardware, start_keras


@click.command("train", epilog="Example: splicezoo train genome.fa genes.gff3 --from general -o mine.h5")
@click.argument("fasta", metavar="GENOME")
@click.argument("annotation")
@click.option("-o", "--output", metavar="MODEL.h5", required=True)
@click.option("--family", metavar="NAME", help="See `splicezoo list`.  [default: scanner]")
@click.option("--from", "parent", metavar="MODEL", help="Tune this model, such as general, to the genome.")
@click.option("--depth", type=int, help="For a family that has a depth.")
@options.exclude
@options.epochs
@options.seed
@click.option("--force", is_flag=True, help="Replace an existing model.")
@options.threads
@options.device
def command(
    fasta: str,
    annotation: str,
    output: str,
    family: str | None,
    parent: str | None,
    depth: int | None,
    exclude: str | None,
    epochs: int | None,
    seed: int,
    force: bool,
    **settings: Any,
) -> None:
    """Train a model on GENOME (FASTA) and ANNOTATION (GFF3 or GTF), and print its held-out accuracy."""
    from splicezoo.files import check_output
    from splicezoo.genome.annotated import read_annotated_genome
    from splicezoo.genome.regions import read_regions
    from splicezoo.training.on_genomes import train_on_genomes
    from splicezoo.training.plan import Plan
    from splicezoo.training.source import Source
    from splicezoo.zoo.model import open_model
    from splicezoo.zoo.registry import discover
    from splicezoo.zoo.scoring import Design

    hardware, start = Hardware(**settings), open_model(parent) if parent else None
    if start is None:
        chosen = discover().family(family or "scanner")
        design = Design(chosen, chosen.configure({} if depth is None else {"depth": depth}))
    elif family in (None, start.card.family) and depth in (None, start.card.options.get("depth")):
        design = Design(start.design.family, start.design.options)
    else:
        raise click.UsageError(f"--from keeps the {start.card.family} network of {parent}; drop --family and --depth")
    check_output(output, [fasta, annotation, exclude, start.path if start else None], replace=force)
    with Reporter() as reporter:
        genome = read_annotated_genome(fasta, annotation, reporter)
        source = Source.of(genome, read_regions(exclude, genome.lengths, reporter) if exclude else {}, start)
        gpu = start_keras(hardware)
        reporter.note(
            f"Training {design.family.name} on {len(source.intron_lengths):,} introns. Device: {gpu or 'CPU'}"
        )
        trained = train_on_genomes(
            Plan.usual(design, epochs, start, seed, hardware.threads), [source], progress=reporter
        )
    trained.save(output)
    print_accuracy(trained.metrics)
    click.echo(f"Saved {output}, with the weights of epoch {trained.training['best_epoch']}.", err=True)
