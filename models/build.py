"""Rebuild bundled models from the shared genomes: python models/build.py DATA general pombe ...

With no name it builds them all. A model's parent is built first if it is missing, and a killed run resumes.
"""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from assays import ASSAY_SHARES, read_assay, with_assays
from training_data import HUMAN_SHARES, SHARES, read_source
from variant_network import train_variant_network

from splicezoo.cli import options
from splicezoo.cli.display import print_accuracy
from splicezoo.progress import Reporter
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.on_genomes import train_on_genomes
from splicezoo.training.plan import Plan
from splicezoo.training.stretches import StretchPool, stretch_batch
from splicezoo.zoo.bundled import BUNDLED, VARIANT_NETWORKS
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.family import Training
from splicezoo.zoo.litert import convert
from splicezoo.zoo.model import load_model
from splicezoo.zoo.modelfile import write_model
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import WINDOW_BATCH, Design

CHECKPOINTS = Path(__file__).with_name("checkpoints")


class Recipe(NamedTuple):
    parent: str | None
    shares: dict[str, float]
    epochs: int
    learning_rate: float
    weight_decay: float
    disguise: float = 0.0
    frameless: float = 0.12
    structure_epochs: int = 4
    seed: int = 0
    rows: int = 8
    assays: bool = False
    nonsense: float = 0.0


RECIPES = {
    "base": Recipe(None, SHARES, 16, 0.0012, 0.05, disguise=0.4, frameless=0, structure_epochs=0),
    "general": Recipe("base", SHARES, 10, 0.001, 0.05, disguise=0.5, seed=1),
    "human_base": Recipe("general", HUMAN_SHARES, 72, 0.001, 0.05, frameless=0.3, structure_epochs=0, seed=3),
    "human": Recipe("human_base", HUMAN_SHARES, 10, 0.0003, 0.05, frameless=0.3, assays=True, nonsense=0.04),
    "arabidopsis": Recipe("general", {"arabidopsis_thaliana": 1}, 20, 0.0004, 0.1),
    "fly": Recipe("general", {"drosophila_melanogaster": 1}, 16, 0.0004, 0.1),
    "worm": Recipe("general", {"caenorhabditis_elegans": 1}, 16, 0.0004, 0.1),
    "pombe": Recipe("general", {"schizosaccharomyces_pombe": 1}, 14, 0.0004, 0.1),
    "plasmodium": Recipe("general", {"plasmodium_falciparum": 1}, 10, 0.0004, 0.1),
    "cryptosporidium": Recipe("general", {"cryptosporidium_parvum": 1}, 8, 0.0003, 0.1),
}
_STAGES = ("base", "human_base")
"""These are not bundled. `base` gives `general` a decoder to train through. `human_base` learns from the genome
alone, as so long a run would learn the small assays by heart."""
_WELL_ANNOTATED = (
    *("arabidopsis_thaliana", "caenorhabditis_elegans", "cryptococcus_neoformans", "cryptosporidium_parvum"),
    *("dictyostelium_discoideum", "drosophila_melanogaster", "fungal_clusters", "homo_sapiens"),
    *("medicago_truncatula", "plasmodium_falciparum", "schizosaccharomyces_pombe", "tetrahymena_thermophila"),
)
_HUMAN = ("homo_sapiens", "homo_sapiens_genes")
CALIBRATION = {"base": _WELL_ANNOTATED, "general": _WELL_ANNOTATED, "human_base": _HUMAN, "human": _HUMAN}
"""The sets whose validation regions calibrate a model of several. They are the larger and better annotated ones."""
_INT8_SAMPLES = 56
HUMAN_VARIANTS = "human_variants"
_VARIANT_OPTIONS = {"window": 320, "motifs": 56, "width": 40, "hidden": 96}
_VARIANT_TRAINING = Training("muon", 0.005, 0.05, batch_size=128, epochs=16, patience=16, nonsense=0.04)


def model_file(name: str) -> Path:
    return (CHECKPOINTS if name in _STAGES else BUNDLED) / f"{name}.h5"


def build(name: str, data: Path, threads: int) -> None:
    recipe = RECIPES[name]
    if recipe.parent and not model_file(recipe.parent).exists():
        build(recipe.parent, data, threads)
    sources = {species: read_source(data / "genomes" / species) for species in recipe.shares}
    scanner = discover().family("scanner")
    assert scanner.dense
    # These runs are as long as their recipe says.
    training = Training(
        "muon",
        recipe.learning_rate,
        recipe.weight_decay,
        epochs=recipe.epochs,
        patience=recipe.epochs,
        disguise=recipe.disguise,
        frameless=recipe.frameless,
        nonsense=recipe.nonsense,
        structure_epochs=recipe.structure_epochs,
    )
    scanner = replace(scanner, training=training, dense=replace(scanner.dense, rows=recipe.rows))
    assert scanner.dense
    parent = load_model(model_file(recipe.parent)) if recipe.parent else None
    plan = Plan(Design(scanner, scanner.configure()), parent, recipe.seed, threads)
    checkpoint = Checkpoint.beside(CHECKPOINTS / name, recipe, parent and parent.card.probe_output)
    targets = [sources[species] for species in CALIBRATION.get(name, list(sources)[:1])]
    mix_in = None
    if parent and recipe.assays:
        scorer = parent.runtime(Hardware(threads), precise=True).scorer
        mix_in = partial(with_assays, {assay: read_assay(data / "variants" / assay, scorer) for assay in ASSAY_SHARES})
    with Reporter() as reporter:
        trained = train_on_genomes(
            plan, list(sources.values()), list(recipe.shares.values()), targets, reporter, checkpoint, mix_in
        )
    trained.save(model_file(name))
    print_accuracy(trained.metrics)
    if model_file(name).parent != BUNDLED:
        return
    model, rng = load_model(name), np.random.default_rng(0)
    pools = islice(cycle([StretchPool(source.training) for source in sources.values()]), _INT8_SAMPLES)
    samples = [stretch_batch(plan.design, [pool.draw(scanner.dense.training_length, rng)]).inputs for pool in pools]
    (BUNDLED / model.lite_name()).write_bytes(convert(trained.trainer.network))
    (BUNDLED / model.lite_name(int8=True)).write_bytes(convert(trained.trainer.network, samples))


def build_variant_network(data: Path) -> None:
    sources = [read_source(data / "genomes" / species) for species in (*HUMAN_SHARES, "mus_musculus")]
    family = replace(discover().family("local"), training=_VARIANT_TRAINING)
    plan, path = Plan(Design(family, family.configure(_VARIANT_OPTIONS))), VARIANT_NETWORKS / "human.h5"
    checkpoint = Checkpoint.beside(CHECKPOINTS / HUMAN_VARIANTS, plan.digest())
    with Reporter() as reporter:
        network, card = train_variant_network(plan, sources, reporter, checkpoint)
    write_model(path, network, card)
    (BUNDLED / load_model(path).lite_name()).write_bytes(convert(network, batch=WINDOW_BATCH))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([*RECIPES, HUMAN_VARIANTS]))
@options.threads
@options.device
def main(data: Path, names: tuple[str, ...], **settings: Any) -> None:
    hardware = Hardware(**settings)
    start_keras(hardware)
    CHECKPOINTS.mkdir(exist_ok=True)
    for name in names or [*RECIPES, HUMAN_VARIANTS]:
        if name == HUMAN_VARIANTS:
            build_variant_network(data)
        else:
            build(name, data, hardware.threads)
    current = {load_model(path).lite_name(int8) for path in BUNDLED.rglob("*.h5") for int8 in (False, True)}
    for path in BUNDLED.glob("*.tflite"):
        if path.name not in current:
            path.unlink()


if __name__ == "__main__":
    main()
