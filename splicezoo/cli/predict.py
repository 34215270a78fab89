"""splicezoo predict"""

import math
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import click

from splicezoo.cli import options
from splicezoo.cli.display import Reporter
from splicezoo.prediction.settings import DEFAULT_MIN_SCORE, Settings
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.engine import Hardware


@click.command("predict", epilog="Example: splicezoo predict genome.fa --intron-len 70-100 -o introns.gff3")
@click.argument("fasta", metavar="GENOME")
@click.option("--model", metavar="NAME|FILE", default=DEFAULT_MODEL, show_default=True, help="See `splicezoo list`.")
@click.option("--intron-len", type=options.Span(), help="Report only introns of these lengths, and their sites.")
@click.option(
    "--min-score",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=DEFAULT_MIN_SCORE,
    show_default=True,
    help="Lowest probability reported; 0 lists every candidate site.",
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
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["gff3", "bed", "sites"], case_sensitive=False),
    default="gff3",
    show_default=True,
)
@click.option("-o", "--output", metavar="FILE", default="-", help="Compressed if it ends in .gz.  [default: stdout]")
@options.threads
@options.device
def command(
    fasta: str,
    model: str,
    intron_len: tuple[int, int] | None,
    min_score: float,
    alternatives: bool,
    regions: str | None,
    candidates: str,
    file_format: str,
    output: str,
    **hardware: Any,
) -> None:
    """Scan both strands of GENOME, a FASTA file or - for stdin, for donors, acceptors and introns."""
    from xopen import xopen

    from splicezoo.files import check_output, whole_file
    from splicezoo.formats import WRITERS
    from splicezoo.genome.fasta import Genome
    from splicezoo.genome.regions import read_regions
    from splicezoo.zoo.model import open_model

    started = time.monotonic()
    if math.isnan(min_score):
        raise click.BadParameter("it is not a number", param_hint="'--min-score'")
    settings = Settings(min_score, intron_len, alternatives, candidates == "orf")
    opened = open_model(model)
    to_stdout = output in ("-", "/dev/stdout", "/dev/fd/1")  # opening these again would empty an appended file
    if not to_stdout:
        check_output(output, [fasta, regions, opened.path])
    with ExitStack() as stack:
        reporter, genome = stack.enter_context(Reporter()), stack.enter_context(Genome(fasta))
        wanted = read_regions(regions, genome.lengths, reporter) if regions else None

        from splicezoo.prediction.predict import Prediction

        prediction = Prediction(genome, opened, settings, Hardware(**hardware), wanted, reporter)
        if to_stdout:
            out = sys.stdout
        else:
            out = stack.enter_context(xopen(stack.enter_context(whole_file(output)), "wt", newline="\n", threads=0))
        WRITERS[file_format](prediction, out)
        out.flush()
    click.echo(
        f"Scanned {prediction.counts['bases']:,} bases on both strands in {time.monotonic() - started:.1f} s "
        f"with {opened.name} ({opened.card.family}, {prediction.runtime.description}).",
        err=True,
    )
    click.echo("\n".join(_findings(prediction.counts, settings)), err=True)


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
