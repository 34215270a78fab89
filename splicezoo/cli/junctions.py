"""splicezoo junctions"""

from typing import Any

import click

from splicezoo.cli import options
from splicezoo.cli.display import Reporter
from splicezoo.zoo.engine import Hardware

HEADER = ("seqid", "start", "end", "strand", "motif", "donor", "acceptor", "intron", "score")


@click.command("junctions", epilog="Example: splicezoo junctions genome.fa SJ.out.tab --min-score 0.01 --format input")
@click.argument("fasta", metavar="GENOME")
@click.argument("junctions")
@options.model
@click.option(
    "--min-score", metavar="P", type=options.Probability(), default=0.0, help="Drop introns that score lower."
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["table", "input"], case_sensitive=False),
    default="table",
    show_default=True,
    help="input repeats the lines of JUNCTIONS that pass --min-score.",
)
@options.output
@options.threads
@options.device
def command(
    fasta: str, junctions: str, model: str, min_score: float, file_format: str, output: str, **hardware: Any
) -> None:
    """Score the introns in JUNCTIONS (BED, GFF3, GTF or STAR's SJ.out.tab) from the sequence of GENOME."""
    from splicezoo.files import check_outputs, read_text, write_text
    from splicezoo.formats.filtered import kept_lines
    from splicezoo.genome.fasta import Genome
    from splicezoo.genome.junctions import read_junctions
    from splicezoo.zoo.model import open_model

    opened = open_model(model)
    check_outputs([output], [fasta, junctions, opened.path])
    with Reporter() as reporter, Genome(fasta) as genome:
        with read_text(junctions) as handle:
            lines = list(handle) if file_format == "input" else []
            given = read_junctions(lines or handle, junctions, genome, reporter)

        from splicezoo.prediction.junctions import score_junctions
        from splicezoo.prediction.sweep import Sweep

        scores = score_junctions(
            Sweep(genome, opened, Hardware(**hardware), given.regions(), reporter), list(given.owners)
        )
    rejected = {junction for junction, found in scores.items() if found and found.score < min_score}
    with write_text(output) as out:
        if file_format == "input":
            owners = {line for junction in rejected for line in given.owners[junction]}
            out.writelines(kept_lines(lines, owners, given.is_gff, junctions))
        else:
            out.write("\t".join(HEADER) + "\n")
            for junction, found in scores.items():
                figures = [f"{value:.5g}" for value in (*found, found.score)] if found else ["NA"] * 4
                if junction not in rejected:
                    out.write("\t".join([*map(str, junction), *figures]) + "\n")
    summary = f"Scored {len(scores):,} introns with {opened.name}"
    summary += f"; {len(rejected):,} fell below --min-score {min_score:g}." if min_score else "."
    if unscored := sum(found is None for found in scores.values()):
        summary += f" {unscored:,} have a real motif that the model does not scan, and are kept without a score."
    click.echo(summary, err=True)
