"""Rebuild bundled models from the shared genomes: python models/build.py DATA general pombe ...

A species model starts from `general`, so rebuild that first.
"""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from splicezoo.cli import options
from splicezoo.cli.display import Reporter, print_accuracy
from splicezoo.genome.annotated import read_annotated_genome
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.regions import read_regions
from splicezoo.training.on_genomes import Plan, Source, train_on_genomes
from splicezoo.zoo.bundled import BUNDLED, DEFAULT_MODEL, bundled_models
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.litert import convert
from splicezoo.zoo.model import open_model
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

CHECKPOINTS = Path(__file__).with_name("checkpoints")
INCOMPLETE = "taphrina_deformans"  # its annotation misses many introns, so it would skew a calibration
EXAMPLE_STRETCH = {"drosophila_melanogaster": ("chr2R", 3_200_000, 4_200_000)}

SHARES = {
    "arabidopsis_thaliana": 14,
    "caenorhabditis_elegans": 12,
    "cryptosporidium_parvum": 5,
    "drosophila_melanogaster": 13,
    "homo_sapiens": 28,
    "mus_musculus": 5,
    "ostreococcus_tauri": 3,
    "plasmodium_falciparum": 7,
    "pneumocystis_jirovecii": 3,
    "schizosaccharomyces_pombe": 8,
    "taphrina_deformans": 2,
}
"""The percentage of training stretches that `general` draws from each species."""


class Recipe(NamedTuple):
    shares: dict[str, int]
    epochs: int
    calibrated_on: list[str]
    weight_decay: float
    rows: int = 16


def species(name: str, epochs: int, **others: int) -> Recipe:
    return Recipe({name: 100 - sum(others.values()), **others}, epochs, [name], 0.2)


RECIPES = {
    DEFAULT_MODEL: Recipe(SHARES, 44, [name for name in SHARES if name != INCOMPLETE], weight_decay=0.05, rows=24),
}


def read_source(folder: Path) -> Source:
    genome = read_annotated_genome(folder / "genome.fa.gz", next(folder.glob("annotation.*")))
    test = folder / "test.bed"
    excluded = read_regions(test, genome.lengths) if test.exists() else {}
    if folder.name in EXAMPLE_STRETCH:
        contig, *span = EXAMPLE_STRETCH[folder.name]
        excluded[contig] = merge(np.concatenate([excluded[contig], as_intervals([span])]))
    return Source.of(replace(genome, name=folder.name), excluded)


def build(name: str, data: Path, threads: int) -> None:
    recipe, started = RECIPES[name], time.monotonic()
    sources = {species: read_source(data / "genomes" / species) for species in recipe.shares}
    scanner = discover().family("scanner")
    assert scanner.dense
    # These runs are as long as their recipe says, and still keep their best epoch.
    training = replace(scanner.training, weight_decay=recipe.weight_decay, patience=recipe.epochs)
    scanner = replace(scanner, training=training, dense=replace(scanner.dense, rows=recipe.rows))
    parent = None if name == DEFAULT_MODEL else open_model(DEFAULT_MODEL)
    plan = Plan(Design(scanner, scanner.configure()), recipe.epochs, parent, threads=threads)

    def checkpoint(network: KerasModel, epoch: int, loss: float) -> None:
        CHECKPOINTS.mkdir(exist_ok=True)
        network.save_weights(CHECKPOINTS / f"{name}.weights.h5")
        click.echo(f"{name}, epoch {epoch}: validation loss {loss:.4f}, {time.monotonic() - started:.0f} s", err=True)

    with Reporter() as reporter:
        targets = [sources[species] for species in recipe.calibrated_on]
        shares = list(recipe.shares.values())
        trained = train_on_genomes(plan, list(sources.values()), shares, targets, reporter, checkpoint)
    trained.save(BUNDLED / f"{name}.h5")
    (BUNDLED / open_model(name).lite_name()).write_bytes(convert(trained.trainer.network))
    print_accuracy(trained.metrics)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@options.threads
@options.device
def main(data: Path, names: tuple[str, ...], **settings: Any) -> None:
    hardware = Hardware(**settings)
    start_keras(hardware)
    for name in names or RECIPES:
        build(name, data, hardware.threads)
    current = {open_model(name).lite_name() for name in bundled_models()}
    for path in BUNDLED.glob("*.tflite"):
        if path.name not in current:
            path.unlink()


if __name__ == "__main__":
    main()
