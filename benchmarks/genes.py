"""Time `splicezoo genes` beside AUGUSTUS on C. parvum, each tool on two cores, and score both on the test regions.

AUGUSTUS has one thread, so it gets two processes with half of the chromosomes each.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from accuracy import annotation_in

import splicezoo
from splicezoo.genome.bases import decode
from splicezoo.io.fasta import read_fasta

AUGUSTUS = ("augustus", "--species=Cryptosporidium_hominis", "--softmasking=0")


def together(commands: list[list[object]], output: Path) -> float:
    started, parts = time.perf_counter(), [output.with_suffix(f".{number}") for number in range(len(commands))]
    processes = [
        subprocess.Popen(list(map(str, command)), stdout=part.open("w"), stderr=subprocess.DEVNULL)
        for command, part in zip(commands, parts, strict=True)
    ]
    if any([process.wait() for process in processes]):  # noqa: C419 (all must be waited for)
        raise click.ClickException(f"{commands[0][0]} failed")
    seconds = time.perf_counter() - started
    output.write_text("".join(part.read_text() for part in parts))
    return seconds


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    folder = data / "genomes" / "cryptosporidium_parvum"
    genome, test = folder / "genome.fa.gz", folder / "test.bed"
    records = [f">{name}\n{decode(bases)}\n" for name, bases in read_fasta(genome)]
    halves: tuple[list[str], list[str]] = [], []
    for record in sorted(records, key=len, reverse=True):
        min(halves, key=lambda half: sum(map(len, half))).append(record)
    click.echo("| tool | seconds | exon F1 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        both, *each = (Path(scratch, f"{number}.fa") for number in range(3))
        for path, text in zip((both, *each), map("".join, (records, *halves)), strict=True):
            path.write_text(text)
        tools: dict[str, list[list[object]]] = {
            "AUGUSTUS": [[*AUGUSTUS, path] for path in each],
            "splicezoo": [
                [sys.executable, "-m", "splicezoo", "genes", both, "--model", "cryptosporidium", "--threads", 2]
            ],
        }
        for tool, commands in tools.items():
            seconds = together(commands, output := Path(scratch, "genes.gff"))
            report = splicezoo.compare(output, annotation_in(folder), genome, regions=test)
            click.echo(f"| {tool} | {seconds:.1f} | {report['exons']['f1']:.3f} |")


if __name__ == "__main__":
    main()
