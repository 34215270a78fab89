"""splicezoo predict"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Unpack

import click

from splicezoo.api.settings import Running
from splicezoo.cli import options
from splicezoo.cli.scanning import format_for, sweep_of
from splicezoo.tasks.settings import DEFAULT_MIN_SCORE, Settings

if TYPE_CHECKING:
    from splicezoo.scan.sweep import Sweep
    from splicezoo.tasks.sites import Prediction

_FORMATS = ("gff3", "bed", "sites", "spsc", "hints", "star", "bedgraph", "bigwig")


@click.command("predict", epilog="Example: splicezoo predict genome.fa --intron-len 70-100 -o introns.gff3")
@click.argument("fasta", metavar="GENOME", type=options.FILE)
@options.model
@click.option("--intron-len", type=options.Span(), help="Report only introns of these lengths, and their sites.")
@click.option(
    "--min-score",
    metavar="P",
    type=options.Probability(),
    help=f"Lowest probability reported; 0 lists every candidate site.  [default: {DEFAULT_MIN_SCORE}; less for spsc]",
)
@click.option("--alternatives", is_flag=True, help="Add introns that overlap the best consistent set.")
@options.regions
@click.option(
    "--candidates",
    type=click.Choice(["all", "orf"], case_sensitive=False),
    default="all",
    show_default=True,
    help="orf scores only sites in open reading frames of 150 nt or more, and misses most introns.",
)
@options.file_format(_FORMATS)
@options.output
@click.option("--plot", metavar="FILE", type=options.FILE, help="Also draw small regions, as .png, .svg or .pdf.")
@click.option("--annotation", metavar="GFF", type=options.FILE, help="Genes to draw in that picture.")
@options.source
@options.threads
@options.device
@options.scheduler
def command(
    fasta: str,
    model: str,
    intron_len: tuple[int, int] | None,
    min_score: float | None,
    alternatives: bool,
    regions: str | None,
    candidates: str,
    file_format: str | None,
    output: str,
    plot: str | None,
    annotation: str | None,
    source: tuple[str, ...],
    **hardware: Unpack[Running],
) -> None:
    """Scan both strands of GENOME, a FASTA file or - for stdin, for donors, acceptors and introns."""
    from splicezoo.io.feature_formats import FORMATS
    from splicezoo.io.pictures import check_picture

    if annotation and not plot:
        raise click.UsageError("--annotation is drawn by --plot; to score against it, see `splicezoo compare`")
    if source and not annotation:
        raise click.UsageError("--source chooses among the genes of --annotation")
    if plot:
        check_picture(plot)
    chosen = FORMATS[file_format or format_for(output, _FORMATS)]
    min_score = chosen.min_score or DEFAULT_MIN_SCORE if min_score is None else min_score
    settings, files = Settings(min_score, intron_len, alternatives, candidates == "orf"), chosen.files(output)
    with sweep_of(fasta, model, regions, [*files, *filter(None, [plot])], hardware, annotation) as sweep:
        from splicezoo.tasks.sites import Prediction

        prediction = Prediction(sweep, settings)
        with _plotted(sweep, prediction, plot, annotation, source) if plot else nullcontext():
            chosen.write(prediction, output)
    if chosen is FORMATS["spsc"]:
        click.echo(f"Scores are relative to one true site in {1 / prediction.site_rate:,.0f} candidates.", err=True)
    else:
        click.echo("\n".join(_findings(prediction.counts, settings)), err=True)
    if len(files) > 1:
        click.echo(f"Wrote {', '.join(map(str, files))}.", err=True)
    elif chosen is FORMATS["hints"]:
        click.echo("AUGUSTUS also needs a config, which is written beside the hints if -o names a file.", err=True)


@contextmanager
def _plotted(
    sweep: "Sweep", prediction: "Prediction", path: str, annotation: str | None, source: tuple[str, ...]
) -> Iterator[None]:
    from splicezoo.genome.regions import all_but
    from splicezoo.io.annotated import read_transcripts
    from splicezoo.io.plot import panels_of, write_plot

    lengths, genes = sweep.genome.lengths, None
    panels = panels_of(sweep.regions or all_but({}, lengths))
    if annotation:
        genes = read_transcripts(annotation, sweep.genome, lengths, sweep.progress, source)
    rows = prediction.rows()
    yield
    write_plot(panels, {seqid: rows[rows["contig"] == sweep.names.index(seqid)] for seqid, _, _ in panels}, genes, path)


def _findings(counts: Counter[str], settings: Settings) -> Iterator[str]:
    yield f"Found {counts['donors']:,} donors, {counts['acceptors']:,} acceptors and {counts['introns']:,} introns."
    if settings.intron_len:
        low, high = settings.intron_len
        yield f"--intron-len {low}-{high} hid {counts['hidden_by_length']:,} introns of other lengths."
    if counts["introns"]:
        return
    if counts["hidden_by_length"]:
        yield "No intron is left because none has such a length."
    elif counts["hidden_by_score"]:
        yield f"No intron reached --min-score {settings.min_score:g}; {counts['hidden_by_score']:,} scored lower."
    else:
        yield "No intron was found because no donor and acceptor in the reported sequence form a plausible pair."
