"""Rebuild bundled models from the shared genomes: python models/build.py DATA general pombe ...

With no name it builds them all. A model's parent is built first if it is missing.
"""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from splicezoo.cli import options
from splicezoo.cli.display import print_accuracy
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.io.annotated import read_annotated_genome
from splicezoo.io.regions import read_regions
from splicezoo.progress import Reporter
from splicezoo.training.on_genomes import train_on_genomes
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source
from splicezoo.zoo.bundled import BUNDLED, bundled_models
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.family import KerasModel, Training
from splicezoo.zoo.litert import convert
from splicezoo.zoo.model import load_model
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

CHECKPOINTS = Path(__file__).with_name("checkpoints")
UNBUNDLED = ("base", "pooled", "outsider", "outsider-plain")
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
OUTSIDERS = {
    "arabidopsis_thaliana": 35,
    "drosophila_melanogaster": 30,
    "homo_sapiens": 22,
    "mus_musculus": 5,
    "ostreococcus_tauri": 8,
}
"""No apicomplexan, fungus or nematode: a model of these shows what to expect on an unseen species."""


class Recipe(NamedTuple):
    parent: str | None
    shares: dict[str, int]
    """A model of one species lists it first, and is calibrated on it alone."""
    epochs: int
    learning_rate: float
    weight_decay: float
    rows: int = 16
    disguise: float = 0.0


RECIPES = {
    "base": Recipe(None, SHARES, 44, 0.003, 0.05, rows=24),
    "pooled": Recipe("base", SHARES, 18, 0.0007, 0.05, rows=24),
    "general": Recipe("pooled", SHARES, 12, 0.0008, 0.05, rows=24, disguise=0.4),
    "outsider": Recipe(None, OUTSIDERS, 14, 0.003, 0.05, rows=24, disguise=0.5),
    "outsider-plain": Recipe(None, OUTSIDERS, 14, 0.003, 0.05, rows=24),
    "human": Recipe("base", {"homo_sapiens": 88, "mus_musculus": 12}, 100, 0.0007, 0.1),
    "arabidopsis": Recipe("pooled", {"arabidopsis_thaliana": 100}, 40, 0.0006, 0.2),
    "fly": Recipe("pooled", {"drosophila_melanogaster": 100}, 30, 0.0006, 0.2),
    "worm": Recipe("pooled", {"caenorhabditis_elegans": 100}, 30, 0.0006, 0.2),
    "pombe": Recipe("pooled", {"schizosaccharomyces_pombe": 100}, 24, 0.0006, 0.2),
    "plasmodium": Recipe("pooled", {"plasmodium_falciparum": 100}, 16, 0.0005, 0.2),
    "cryptosporidium": Recipe("pooled", {"cryptosporidium_parvum": 100}, 8, 0.0005, 0.2),
}


def read_source(folder: Path) -> Source:
    genome = read_annotated_genome(folder / "genome.fa.gz", next(folder.glob("annotation.*")))
    test = folder / "test.bed"
    excluded = read_regions(test, genome.lengths) if test.exists() else {}
    if folder.name in EXAMPLE_STRETCH:
        contig, *span = EXAMPLE_STRETCH[folder.name]
        excluded[contig] = merge(np.concatenate([excluded[contig], as_intervals([span])]))
    return Source.of(replace(genome, name=folder.name), excluded)


def path_of(name: str) -> Path:
    return (CHECKPOINTS if name in UNBUNDLED else BUNDLED) / f"{name}.h5"


def build(name: str, data: Path, threads: int) -> None:
    recipe = RECIPES[name]
    if recipe.parent and not path_of(recipe.parent).exists():
        build(recipe.parent, data, threads)
    started = time.monotonic()
    sources = [read_source(data / "genomes" / species) for species in recipe.shares]
    targets = [source for source in sources if source.name != INCOMPLETE] if len(sources) > 2 else sources[:1]
    scanner = discover().family("scanner")
    assert scanner.dense
    # These runs are as long as their recipe says, and still keep their best epoch.
    training = Training(
        "muon",
        recipe.learning_rate,
        recipe.weight_decay,
        epochs=recipe.epochs,
        patience=recipe.epochs,
        disguise=recipe.disguise,
    )
    scanner = replace(scanner, training=training, dense=replace(scanner.dense, rows=recipe.rows))
    parent = load_model(path_of(recipe.parent)) if recipe.parent else None
    plan = Plan(Design(scanner, scanner.configure()), parent, 0, threads)

    def checkpoint(network: KerasModel, epoch: int, loss: float) -> None:
        network.save_weights(CHECKPOINTS / f"{name}.weights.h5")
        click.echo(f"{name}, epoch {epoch}: validation loss {loss:.4f}, {time.monotonic() - started:.0f} s", err=True)

    with Reporter() as reporter:
        trained = train_on_genomes(plan, sources, list(recipe.shares.values()), targets, reporter, checkpoint)
    trained.save(path_of(name))
    if name not in UNBUNDLED:
        (BUNDLED / load_model(name).lite_name()).write_bytes(convert(trained.trainer.network))
    print_accuracy(trained.metrics)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@options.threads
@options.device
def main(data: Path, names: tuple[str, ...], **settings: Any) -> None:
    hardware = Hardware(**settings)
    start_keras(hardware)
    CHECKPOINTS.mkdir(exist_ok=True)
    for name in names or [name for name in RECIPES if name not in UNBUNDLED]:
        build(name, data, hardware.threads)
    current = {load_model(name).lite_name() for name in bundled_models()}
    for path in BUNDLED.glob("*.tflite"):
        if path.name not in current:
            path.unlink()


if __name__ == "__main__":
    main()
