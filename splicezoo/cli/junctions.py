"""splicezoo junctions"""

from typing import Unpack

import click

from splicezoo.api.settings import Running
from splicezoo.cli import options


@click.command("junctions", epilog="Example: splicezoo junctions genome.fa SJ.out.tab --min-score 0.01 --format input")
@click.argument("fasta", metavar="GENOME", type=options.FILE)
@click.argument("junctions", type=options.FILE)
@options.source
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
    fasta: str,
    junctions: str,
    source: tuple[str, ...],
    model: str,
    min_score: float,
    file_format: str,
    output: str,
    **hardware: Unpack[Running],
) -> None:
    """Score the introns in JUNCTIONS (BED, GFF3, GTF, or a table such as SJ.out.tab) from the sequence of GENOME."""
    from splicezoo.api.scanning import read_and_score
    from splicezoo.files import check_outputs, write_text
    from splicezoo.io.filtered import kept_lines
    from splicezoo.tasks.junctions import JUNCTION_COLUMNS
    from splicezoo.zoo.model import load_model

    opened = load_model(model)
    check_outputs([output], [fasta, junctions, opened.path])
    lines: list[str] | None = [] if file_format == "input" else None
    given, scores = read_and_score(fasta, junctions, opened, {**hardware, "progress": True}, lines, source)
    rejected = {junction for junction, found in scores.items() if found and found.score < min_score}
    with write_text(output) as out:
        if lines is not None:
            out.writelines(kept_lines(lines, given, rejected, junctions))
        else:
            out.write("\t".join(JUNCTION_COLUMNS) + "\n")
            for junction, found in scores.items():
                figures = [f"{value:.5g}" for value in (*found, found.score)] if found else ["NA"] * 4
                if junction not in rejected:
                    out.write("\t".join([*map(str, junction), *figures]) + "\n")
    summary = f"Scored {len(scores):,} introns with {opened.name}"
    summary += f"; {len(rejected):,} fell below --min-score {min_score:g}." if min_score else "."
    if odd := sum(not junction.canonical for junction in rejected):
        summary += f" {odd:,} of those are non-canonical, and so score 0."
    if unscored := sum(found is None for found in scores.values()):
        summary += f" {unscored:,} have a real motif that the model does not scan, and are kept without a score."
    click.echo(summary, err=True)
