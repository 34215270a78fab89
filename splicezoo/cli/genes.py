"""splicezoo genes"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Unpack

import click

from splicezoo.api.settings import Running
from splicezoo.cli import options
from splicezoo.cli.scanning import format_for, sweep_of

_FORMATS = ("gff3", "gtf")


@click.command("genes", epilog="Example: splicezoo genes genome.fa -o genes.gff3 --proteins proteins.faa")
@click.argument("fasta", metavar="GENOME", type=options.FILE)
@options.model
@click.option("--intron-len", type=options.Span(), help="Omit genes that have an intron of another length.")
@click.option("--genetic-code", metavar="N", type=int, default=1, show_default=True, help="NCBI's number for it.")
@click.option("--skip-masked", is_flag=True, help="Omit genes whose coding bases are mostly in lower case.")
@options.regions
@options.file_format(_FORMATS)
@options.output
@click.option("--proteins", metavar="FILE", type=options.FILE, help="Also write the proteins, as FASTA.")
@click.option("--cds", metavar="FILE", type=options.FILE, help="Also write the coding sequences, as FASTA.")
@options.threads
@options.device
@options.scheduler
def command(
    fasta: str,
    model: str,
    intron_len: tuple[int, int] | None,
    genetic_code: int,
    skip_masked: bool,
    regions: str | None,
    file_format: str | None,
    output: str,
    proteins: str | None,
    cds: str | None,
    **hardware: Unpack[Running],
) -> None:
    """Find the protein-coding genes of GENOME, a FASTA file or - for stdin."""
    from splicezoo.files import write_text
    from splicezoo.genome.genes import Gene
    from splicezoo.genome.genetic_code import GeneticCode
    from splicezoo.io.gene_models import GENE_FORMATS, fasta_record

    code = GeneticCode.numbered(genetic_code)
    sequences = {field: path for field, path in (("protein", proteins), ("cds", cds)) if path}
    with sweep_of(fasta, model, regions, [output, *sequences.values()], hardware) as sweep, ExitStack() as stack:
        from splicezoo.tasks.genes import GeneFinding, GeneSettings

        finding = GeneFinding(sweep, GeneSettings(intron_len, skip_masked))
        files = {field: stack.enter_context(write_text(path)) for field, path in sequences.items()}

        def genes() -> Iterator[Gene]:
            for gene in finding:
                for field, file in files.items():
                    file.write(fasta_record(gene, getattr(gene, field)))
                yield gene

        lines = GENE_FORMATS[file_format or format_for(output, _FORMATS)](genes(), sweep.genome.lengths)
        stack.enter_context(write_text(output)).writelines(lines)
    counts = finding.counts
    summary = [
        f"Found {counts['genes']:,} genes with {counts['exons']:,} exons; "
        f"{counts['single']:,} have one exon and {counts['partial']:,} are partial."
    ]
    if intron_len:
        summary.append(f"--intron-len {intron_len[0]}-{intron_len[1]} omitted {counts['hidden_by_length']:,} genes.")
    if skip_masked:
        summary.append(f"--skip-masked omitted {counts['hidden_by_mask']:,} genes.")
    if counts["crossing"]:
        summary.append(f"--regions omitted {counts['crossing']:,} genes that cross a region's edge.")
    if not counts.total():
        summary.append("No gene was found because no reading frame in the reported sequence looks like one.")
    click.echo("\n".join(summary), err=True)
