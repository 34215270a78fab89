"""Training and scoring one configuration on some folds."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress

import numpy as np

from splicezoo.datasets.blocks import join_adjacent
from splicezoo.datasets.dataset import Dataset, Fold
from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import Flags, Floats
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIFS, centred_on_candidate
from splicezoo.metrics import classification
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.scan import Scanner
from splicezoo.training.fit import Course, Trainer
from splicezoo.training.logistic import fit_logistic
from splicezoo.training.stretches import StretchPool, stretch_course
from splicezoo.training.windows import window_course
from splicezoo.zoo.scoring import Design, Scorer, class_probabilities


@dataclass(frozen=True)
class FoldResult:
    fold: int
    accuracy: float
    f1: float
    auc_pr: float
    parameters: int
    epochs: int
    seconds: float
    """Of training. The first fold that a worker takes also pays for compiling."""


def run_folds(design: Design, dataset: Dataset, numbers: Sequence[int], epochs: int, seed: int) -> list[FoldResult]:
    trainer = Trainer(design, seed)
    results = []
    for number in numbers:
        fold, started = dataset.fold(number), time.perf_counter()
        trainer.reset(seed + number)
        fit = trainer.fit(_course(design, dataset, fold), epochs, seed + number)
        seconds = time.perf_counter() - started
        test = dataset.windows_of(fold.test)
        if design.dense:
            probabilities = _dense_probabilities(trainer.scorer, dataset, fold)
        else:
            probabilities = trainer.scorer.score_windows(test.bases)
        measures = classification(test.labels, probabilities)
        parameters = trainer.network.count_params()
        results.append(FoldResult(number, **measures, parameters=parameters, epochs=fit.epochs, seconds=seconds))
    return results


def _course(design: Design, dataset: Dataset, fold: Fold) -> Course:
    if not design.dense:
        return window_course(design, dataset.windows_of(fold.training), dataset.windows_of(fold.validation))
    training, validation = (StretchPool(_stretches(dataset, units, join=True)) for units in fold[:2])
    return stretch_course(design, [training], [validation], [1.0])


def _stretches(dataset: Dataset, units: Flags, join: bool = False) -> list[Labelled]:
    assert dataset.genome and dataset.blocks
    blocks = list(compress(dataset.blocks, units))
    return dataset.genome.stretches(join_adjacent(blocks) if join else blocks)


def _dense_probabilities(scorer: Scorer, dataset: Dataset, fold: Fold) -> Floats:
    """A dense network learns at the genome's prevalence, so its odds are refitted to the balanced windows'."""
    validation = dataset.windows_of(fold.validation)
    known, logits = _dense_logits(scorer, dataset, fold.validation), _dense_logits(scorer, dataset, fold.test)
    for kind in (DONOR, ACCEPTOR):
        rows = centred_on_candidate(validation.bases, kind)
        features, labels = [known[kind][rows].astype(np.float64)], validation.labels[rows] == kind
        slope, intercept = fit_logistic(features, labels, np.ones(len(labels)), prior=[1.0, 0.0]).weights
        logits[kind] = logits[kind] * slope + intercept
    return class_probabilities(dataset.windows_of(fold.test).bases, logits)


def _dense_logits(scorer: Scorer, dataset: Dataset, units: Flags) -> dict[int, Floats]:
    """Scan the units' blocks, and read off the junctions of their windows."""
    pack = Pack.of([stretch.bases for stretch in _stretches(dataset, units)], scorer.design.geometry.grid)
    with ThreadPoolExecutor(1) as pool:
        scan = Scanner(scorer, MOTIFS, pool).scan(pack)
    windows = dataset.windows_of(units)
    blocks, strands = np.divmod(windows.sources, 2)
    positions = pack.starts[2 * np.searchsorted(np.flatnonzero(units), blocks) + strands] + windows.offsets
    # A junction without this kind's motif reads its neighbour's logit, which `class_probabilities` ignores.
    return {
        kind: found.logits.take(np.searchsorted(found.positions, positions), mode="clip")
        for kind, found in scan.candidates.items()
    }
