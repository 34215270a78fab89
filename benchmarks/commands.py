"""Time every command and API function on a small input and a large one, with the scanner and a window model.

The small genome is the example, and the large one is S. pombe. With --scale, time inputs of ten times the usual size.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from speed import timed
from variants import write_vcf

import splicezoo
from splicezoo.datasets import example
from splicezoo.genome.bases import decode, windows_at
from splicezoo.genome.candidates import ACCEPTOR, CLASS_NAMES, DONOR, find_candidates
from splicezoo.io.fasta import read_fasta


def command(scratch: Path, *arguments: object) -> str:
    run = timed([sys.executable, "-m", "splicezoo", *arguments], scratch)
    return f"{run.seconds:.1f} s, {run.megabytes:.0f} MB"


def call(function: Callable[[], object]) -> str:
    started = time.perf_counter()
    function()
    return f"{time.perf_counter() - started:.2f} s"


def random_snvs(genome: Path, count: int, path: Path) -> Path:
    name, bases = next(read_fasta(genome))
    places = np.sort(np.random.default_rng(0).integers(len(bases), size=count))
    alleles = {"REF": list(decode(bases[places])), "ALT": list(decode((bases[places] + 1) % 4))}
    return write_vcf(pd.DataFrame({"CHROM": name, "POS": places + 1, **alleles}), path)


def timings(genome: Path, annotation: Path, count: int, scratch: Path) -> dict[str, str]:
    """`count` is the number of variants, and of short sequences."""
    run, window, calls = partial(command, scratch), scratch / "window.h5", scratch / "calls.gff3"
    vcf, (name, bases) = random_snvs(genome, count, scratch / "in.vcf"), next(read_fasta(genome))
    site = f"{name}:{find_candidates(bases[:50_000], DONOR)[-1]}"
    short = [decode(bases[at : at + 100 + at % 201]) for at in range(0, 97 * count, 97)]
    one_epoch = ("--epochs", 1, "--force")
    found = {
        "`train`, an epoch, window": run("train", genome, annotation, "--family", "cnn", "-o", window, *one_epoch),
        "`train`, an epoch, scanner": run(
            "train", genome, annotation, "--from", "general", "-o", scratch / "m.h5", *one_epoch
        ),
        "`adapt`, from a model that fits": run(
            "adapt", genome, "--from", "fly" if genome == example.GENOME else "pombe", "-o", scratch / "m.h5", "--force"
        ),
        "`evaluate`, two folds of an epoch, window": run(
            "evaluate",
            "--family",
            "linear",
            "--genome",
            genome,
            "--annotation",
            annotation,
            "--folds",
            2,
            "--out",
            scratch / "run",
            *one_epoch,
        ),
    }
    for kind, path in (("scanner", "general"), ("window", window)):
        model, chosen = splicezoo.load_model(path), ("--model", path)
        splicezoo.score("AGGT", model)
        splicezoo.find_genes({"a": short[0]}, model)
        entries: dict[str, tuple[tuple[object, ...], Callable[[], object]]] = {
            "predict": (("-o", calls), partial(splicezoo.predict, genome, model)),
            "genes": ((), partial(splicezoo.find_genes, genome, model)),
            "junctions": ((annotation,), partial(splicezoo.score_junctions, genome, annotation, model)),
            "variants": ((vcf,), partial(splicezoo.score_variants, genome, vcf, model)),
            "explain": ((site,), partial(splicezoo.explain, genome, site, model)),
        }
        for entry, (arguments, function) in entries.items():
            # A window model's three scans take the same time, so the large genome gets just one.
            if kind == "scanner" or genome == example.GENOME or entry not in ("genes", "junctions"):
                found[f"`{entry}`, {kind}"] = f"{run(entry, genome, *arguments, *chosen)}; {call(function)}"
        found[f"`score` of 100-300 nt, {kind}"] = f"-; {call(partial(splicezoo.score, short, model))}"
        if kind == "scanner":
            compared = call(partial(splicezoo.compare, calls, annotation, genome))
            found["`compare`"] = f"{run('compare', calls, annotation, '--genome', genome)}; {compared}"
    return found


def at_scale(data: Path, scratch: Path) -> None:
    """Human chromosome 19, repeated to each size."""
    [(_, bases)], run = read_fasta(data / "genomes/homo_sapiens/genome.fa.gz"), partial(command, scratch)
    for share in (10, 1):
        with (fasta := scratch / "genome.fa").open("w") as out:
            for number, size in enumerate((250, 100, 100, 100, 50)):
                out.write(f">c{number}\n{decode(np.resize(bases, size * 10**6 // share))}\n")
        click.echo(f"| `predict` | {600 // share} Mb, with a contig of {250 // share} | {run('predict', fasta)} |")
        with (table := scratch / "windows.csv").open("w") as out:
            for label, kind in ((0, DONOR), (0, ACCEPTOR), (DONOR, DONOR), (ACCEPTOR, ACCEPTOR)):
                offsets = find_candidates(bases, kind)[bool(label) :: 20][: 125_000 // share]
                out.writelines(f"{decode(row)},{CLASS_NAMES[label]}\n" for row in windows_at(bases, offsets, 140))
        options = ("--family", "linear", "--folds", 2, "--epochs", 1, "--out", scratch / "run", "--force")
        click.echo(f"| `evaluate` | {500_000 // share:,} windows | {run('evaluate', '--dataset', table, *options)} |")
        vcf, gene = random_snvs(example.GENOME, 10**6 // share, scratch / "in.vcf"), scratch / "gene.gff3"
        gene.write_text(f"{next(read_fasta(example.GENOME))[0]}\t.\texon\t1\t100000\t.\t+\t.\tParent=t\n")
        scored = run("variants", example.GENOME, vcf, "-A", gene)
        click.echo(f"| `variants` | {10**6 // share:,} records, a tenth in genes | {scored} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scale", is_flag=True)
def main(data: Path, scale: bool) -> None:
    pombe = data / "genomes" / "schizosaccharomyces_pombe"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for warm_up in ("predict", "genes"):
            command(scratch, warm_up, example.GENOME)
        if scale:
            return at_scale(data, scratch)
        click.echo("| | small | large |\n|---|---|---|")
        for light in ("--help", "list", "info general", f"example {folder}", "check-plugin resnet"):
            click.echo(f"| `{light.split()[0]}` | {command(scratch, *light.split())} | |")
        small = timings(example.GENOME, example.ANNOTATION, 100, scratch)
        large = timings(pombe / "genome.fa.gz", next(pombe.glob("annotation.*")), 10_000, scratch)
        for name, cell in small.items():
            click.echo(f"| {name} | {cell} | {large.get(name, '')} |")


if __name__ == "__main__":
    main()
