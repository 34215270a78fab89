"""Time `splicezoo evaluate` beside a plain loop of Keras `fit`, on the five blueprint families at five depths.

Both follow the paper's protocol on the same folds, with all cores, and score the test fold after each epoch.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pandas as pd

from splicezoo.datasets.from_files import window_dataset
from splicezoo.evaluation.configurations import configurations
from splicezoo.zoo.registry import discover

FAMILIES = ("cnn", "lstm", "gru", "blstm", "bgru")


def plain_loop(hs3d: Path, folds: int, epochs: int) -> float:
    """The mean accuracy."""
    import keras

    dataset, accuracies = window_dataset(hs3d, folds, 0, plain=True).shuffled(0), []
    for row in configurations(map(discover().family, FAMILIES), {}, paper=True):
        family = row.design().family
        x, y = family.encoder(dataset.windows.bases), dataset.windows.labels
        for number in range(dataset.folds):
            test = dataset.fold(number).test
            keras.utils.set_random_seed(number)
            network = family.builder(row.options)
            network.compile(keras.optimizers.SGD(0.01), "sparse_categorical_crossentropy", metrics=["accuracy"])
            fit = network.fit(x[~test], y[~test], 200, epochs, verbose=0, validation_data=(x[test], y[test]))
            accuracies.append(fit.history["val_accuracy"][-1])
    return float(sum(accuracies) / len(accuracies))


def evaluate(hs3d: Path, folds: int, epochs: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = ["--protocol", "paper", "--dataset", hs3d, "--folds", folds, "--epochs", epochs, "--out", out]
        command = [sys.executable, "-m", "splicezoo", "evaluate", "--family", *FAMILIES, *map(str, options)]
        subprocess.run(command, check=True, capture_output=True)
        return float(pd.read_csv(Path(out, "leaderboard.csv"))["accuracy"].mean())


@click.command(help=__doc__)
@click.argument("hs3d", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", default=3, show_default=True)
@click.option("--epochs", default=2, show_default=True)
def main(hs3d: Path, folds: int, epochs: int) -> None:
    click.echo("| | seconds | mean accuracy |\n|---|---|---|")
    for name, run in (("`splicezoo evaluate`", evaluate), ("plain `fit`", plain_loop)):
        started, accuracy = time.perf_counter(), run(hs3d, folds, epochs)
        click.echo(f"| {name} | {time.perf_counter() - started:.0f} | {accuracy:.3f} |")


if __name__ == "__main__":
    main()
