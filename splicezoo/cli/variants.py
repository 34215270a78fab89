"""splicezoo variants"""

from typing import Unpack

import click

from splicezoo.api.settings import Running
from splicezoo.cli import options
from splicezoo.cli.scanning import format_for
from splicezoo.tasks.variants.limits import DEFAULT_DISTANCE, MAX_DISTANCE

_FORMATS = ("vcf", "tsv")


@click.command("variants", epilog="Example: splicezoo variants genome.fa in.vcf --annotation genes.gff3 -o out.vcf")
@click.argument("fasta", metavar="GENOME", type=options.FILE)
@click.argument("vcf", type=options.FILE)
@options.model
@click.option(
    "-A", "--annotation", metavar="GFF", type=options.FILE, help="Gives genes and strands.  [default: both strands]"
)
@options.source
@click.option(
    "-D",
    "--distance",
    type=click.IntRange(0, MAX_DISTANCE),
    default=DEFAULT_DISTANCE,
    show_default=True,
    help="How far from a variant sites are sought.",
)
@click.option("-M", "--mask", is_flag=True, help="Count no gain at an annotated site, and no loss at another.")
@options.file_format(_FORMATS)
@options.output
@options.threads
@options.device
def command(
    fasta: str,
    vcf: str,
    model: str,
    annotation: str | None,
    source: tuple[str, ...],
    distance: int,
    mask: bool,
    file_format: str | None,
    output: str,
    **hardware: Unpack[Running],
) -> None:
    """Score the gain and loss of splice sites for each allele in VCF. This is for research, not for the clinic."""
    from splicezoo.api.variants import open_variants
    from splicezoo.files import check_outputs, write_text
    from splicezoo.io.variant_effects import VARIANT_FORMATS
    from splicezoo.tasks.variants.annotating import REASONS
    from splicezoo.zoo.model import load_model

    opened, lines_of = load_model(model), VARIANT_FORMATS[file_format or format_for(output, _FORMATS)]
    check_outputs([output], [fasta, vcf, annotation, opened.path])
    with (
        open_variants(fasta, vcf, opened, annotation, distance, mask, {**hardware, "progress": True}, source) as stream,
        write_text(output, seekable=True) as out,
    ):
        for line in lines_of(stream.header, stream.records):
            out.write(line)
    counts = stream.annotator.counts
    summary = [f"Scored {counts['scored']:,} alleles of {counts['records']:,} records with {opened.name}."]
    summary += [
        f"Skipped {counts[reason]:,} ({reason}): {meaning}." for reason, meaning in REASONS.items() if counts[reason]
    ]
    click.echo("\n".join([*summary, "These scores are for research. SpliceAI's cut-offs do not carry over."]), err=True)
