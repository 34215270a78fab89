"""Adapt a model that has seen no relative of four species to each, without its test regions, and score it there.

OUTSIDER is such a model: `python models/build.py DATA outsider` builds one into models/checkpoints.
"""

import tempfile
import time
from pathlib import Path

import click
from accuracy import SPECIES, score, splicezoo

from splicezoo.genome.bases import decode
from splicezoo.io.fasta import read_fasta
from splicezoo.zoo.model import load_model

UNSEEN = ("cryptosporidium", "plasmodium", "pombe", "worm")
SMALL = slice(100_000, 300_000)


def accuracy(folder: Path, model: str) -> str:
    ranked = score(folder, "predict", model, "--format", "sites", "--min-score", "0")
    return f"{ranked['sites']['ap']:.3f} | {score(folder, 'predict', model)['introns']['f1']:.3f}"


def adapted(folder: Path, start: str, *data: object) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        model, started = f"{scratch}/adapted.h5", time.perf_counter()
        splicezoo("adapt", *data, "--from", start, "-o", model)
        seconds, rounds = time.perf_counter() - started, load_model(model).card.training["adaptation"]["kept_round"]
        return f"{accuracy(folder, model) if rounds else 'same | same'} | {rounds} | {seconds:.0f}"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("outsider", type=click.Path(exists=True, dir_okay=False))
@click.argument("species", nargs=-1, type=click.Choice(UNSEEN))
def main(data: Path, outsider: str, species: tuple[str, ...]) -> None:
    click.echo("| species | model | site AP | intron F1 | rounds kept | seconds |\n" + "|---" * 6 + "|")
    for own in species or UNSEEN:
        folder = data / "genomes" / SPECIES[own]
        whole = (folder / "genome.fa.gz", "--exclude", folder / "test.bed")
        click.echo(f"| {own} | outsider | {accuracy(folder, outsider)} | | |")
        click.echo(f"| | outsider, adapted | {adapted(folder, outsider, *whole)} |")
        with tempfile.NamedTemporaryFile("w") as small:
            print(">small", decode(next(read_fasta(whole[0]))[1][SMALL]), sep="\n", file=small, flush=True)
            click.echo(f"| | outsider, adapted to 200 kb | {adapted(folder, outsider, small.name)} |")
        click.echo(f"| | {own} | {accuracy(folder, own)} | | |")
        click.echo(f"| | {own}, adapted | {adapted(folder, own, *whole)} |")


if __name__ == "__main__":
    main()
