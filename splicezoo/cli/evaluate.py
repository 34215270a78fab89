"""splicezoo evaluate"""

import shlex
from pathlib import Path
from typing import Any

import click

from splicezoo.cli import options
from splicezoo.cli.display import Reporter, print_table
from splicezoo.zoo.engine import Hardware

QUICK_DEPTHS, QUICK_FOLDS, QUICK_EPOCHS = (1, 1), 3, 12
_SHOWN = ["family", "depth", "parameters", "accuracy", "f1", "auc_pr", "seconds"]


@click.command("evaluate", epilog="Example: splicezoo evaluate --all --genome genome.fa --annotation genes.gff3")
@click.option("--all", "everything", is_flag=True, help="Every installed family.")
@click.option("--family", "names", metavar="NAME", multiple=True, help="This family. Several may follow.")
@click.argument("more_names", metavar="", nargs=-1)
@click.option("--dataset", metavar="NAME|PATH", help="example (the default), or a folder of HS3D's files.")
@click.option("--genome", "fasta", metavar="FA", help="A FASTA file, to go with --annotation.")
@click.option("--annotation", metavar="GFF", help="A GFF3 or GTF file.")
@options.exclude
@click.option("--depths", type=options.Span(), help="For families that have a depth.  [default: 1-5]")
@click.option("--folds", type=click.IntRange(min=2), help="[default: 10]")
@options.epochs
@click.option("--quick", is_flag=True, help=f"A first look: depth 1, {QUICK_FOLDS} folds, {QUICK_EPOCHS} epochs.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    default="splicezoo-run",
    show_default=True,
    help="Gets leaderboard.csv, folds.csv and best.h5.",
)
@click.option("--force", is_flag=True, help="Replace an earlier run in that folder.")
@options.seed
@options.threads
@options.device
def command(
    everything: bool,
    names: tuple[str, ...],
    more_names: tuple[str, ...],
    dataset: str | None,
    fasta: str | None,
    annotation: str | None,
    exclude: str | None,
    depths: tuple[int, int] | None,
    folds: int | None,
    epochs: int | None,
    quick: bool,
    out: Path,
    force: bool,
    seed: int,
    **settings: Any,
) -> None:
    """Cross-validate families on the same folds, and export the best one."""
    if more_names and not names:
        raise click.UsageError(f"unexpected argument {more_names[0]!r}; data goes after --dataset or --genome")
    if everything == bool(names):
        raise click.UsageError("give either --all or --family NAME")
    if bool(fasta) != bool(annotation) or (fasta and dataset):
        raise click.UsageError("give either --dataset, or both --genome and --annotation")
    if exclude and dataset not in (None, "example"):
        raise click.UsageError("--exclude needs a genome; window files have no coordinates")
    if quick:
        depths, folds, epochs = depths or QUICK_DEPTHS, folds or QUICK_FOLDS, epochs or QUICK_EPOCHS

    from splicezoo.datasets import example
    from splicezoo.evaluation.configurations import configurations
    from splicezoo.evaluation.run import BEST, RUN_FILES, Evaluation, Protocol
    from splicezoo.files import check_output
    from splicezoo.genome.annotated import read_annotated_genome
    from splicezoo.genome.regions import read_regions
    from splicezoo.zoo.registry import discover

    registry, hardware = discover(), Hardware(**settings)
    families = map(registry.family, dict.fromkeys(names + more_names) or registry.families)
    designs = configurations(families, range(depths[0], depths[1] + 1) if depths else None)
    protocol = Protocol(folds or Protocol.folds, epochs, seed)
    for name in RUN_FILES if out.exists() else ():
        check_output(out / name, replace=force)
    with Reporter() as reporter:
        if dataset in (None, "example"):
            genome = read_annotated_genome(fasta or example.GENOME, annotation or example.ANNOTATION, reporter)
            excluded = read_regions(exclude, genome.lengths, reporter) if exclude else {}
            evaluation = Evaluation(designs, genome, excluded, protocol, out)
        else:
            evaluation = Evaluation(designs, Path(str(dataset)), {}, protocol, out)
        for failure in registry.failures:
            reporter.note(failure)
        reporter.note(
            f"{len(designs)} configurations on {protocol.folds} folds of {len(evaluation.dataset.windows):,} "
            f"junctions from {fasta or dataset or 'the example'}"
        )
        standings = evaluation.compare(hardware, reporter)
        reporter.finish()
        shown = standings.leaderboard[_SHOWN].astype(object)
        shown["seconds"] = shown["seconds"].map("{:.0f}".format, na_action="ignore")
        print_table(_SHOWN, shown.where(shown.notna(), None).to_numpy().tolist())
        evaluation.export_winner(standings, hardware, reporter)
    scan = ["splicezoo", "predict", fasta or str(example.GENOME), "--model", str(out / BEST)]
    click.echo(f"Wrote {', '.join(RUN_FILES)} to {out}. To scan with the winner:\n  {shlex.join(scan)}", err=True)
